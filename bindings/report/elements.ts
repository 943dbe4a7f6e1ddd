/** The parts of a page, built in any document. Text enters only as text nodes, so it is never markup. */
import { type Optional, present } from "../views/view.ts";

export type Child = Optional<Node | string>;

/** @param selector - A tag, and perhaps classes: `p`, `p.caption` or `ul.notes wide`. */
export function element(document: Document, selector: string, ...children: Child[]): HTMLElement {
  const [tag, className] = selector.split(".");
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of present(children)) node.append(child);
  return node;
}

export function withAttributes<Target extends Element>(
  node: Target,
  attributes: Record<string, string | number>,
): Target {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** In characters: what fits beside a figure on a phone. */
const LONGEST_WORD = 24;

/** A name wraps between its words, and not at their hyphens. Only a word that no column could hold breaks inside. */
export function nameOf(document: Document, name: string): HTMLElement {
  const words = name.split(/(\s+)/).map((word) => {
    if (word.length > LONGEST_WORD) return element(document, "span.overlong", word);
    return /.\p{P}./u.test(word) ? element(document, "span.word", word) : word;
  });
  return element(document, "span", ...words);
}

/** A titled box. It shares its row with another, unless it is wide. */
export function card(
  document: Document,
  { title, caption, isWide }: { title: string; caption?: string; isWide?: boolean },
  ...content: Child[]
): HTMLElement {
  return element(
    document,
    isWide ? "section.card wide" : "section.card",
    element(document, "h2", title),
    caption && element(document, "p.caption", caption),
    ...content,
  );
}

export const list = (
  document: Document,
  className: string,
  lines: readonly string[],
): Optional<HTMLElement> =>
  lines.length && element(document, `ul.${className}`, ...lines.map((line) => element(document, "li", line)));

/** Swatches are borders, which print where backgrounds do not. */
export function legend(document: Document, keys: readonly { name: string; colour: string }[]): HTMLElement {
  const items = keys.map(({ name, colour }) =>
    element(
      document,
      "li",
      withAttributes(element(document, "i"), { style: `color:${colour}` }),
      nameOf(document, name),
    ),
  );
  return element(document, "ul.legend", ...items);
}
