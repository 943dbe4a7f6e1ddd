/** The elements of a workbook's XML, one at a time, without a tree. */
import { decode, Parser } from "saxen";

export type Attributes = Partial<Record<string, string>>;

/** Names come without their namespace prefix, which only some programs write. */
export interface Visitor {
  /** The attributes are parsed on demand, and their entities are not decoded. */
  open?(name: string, attributes: () => Attributes): void;
  /** `text` is that of an element without children. */
  close?(name: string, text: string): void;
}

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

export function visitElements(xml: string, { open, close }: Visitor): void {
  let text = "";
  new Parser()
    .on("openTag", (name, attributes) => {
      text = "";
      open?.(localName(name), attributes);
    })
    .on("text", (piece) => {
      text += decode(piece);
    })
    .on("cdata", (piece) => {
      text += piece;
    })
    .on("closeTag", (name) => close?.(localName(name), text))
    .parse(xml);
}

/** The decoded attributes of each element at a path, such as "sheets/sheet". */
export function elementsAt(xml: string, path: `${string}/${string}`): Attributes[] {
  const [parent, child] = path.split("/");
  const found: Attributes[] = [];
  const ancestors: string[] = [];
  visitElements(xml, {
    open(name, attributes) {
      if (name === child && ancestors.at(-1) === parent) {
        const entries = Object.entries(attributes());
        found.push(Object.fromEntries(entries.map(([key, value = ""]) => [localName(key), decode(value)])));
      }
      ancestors.push(name);
    },
    close: () => ancestors.pop(),
  });
  return found;
}
