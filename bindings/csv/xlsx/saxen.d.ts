/** What we use of saxen, which ships no types. */
declare module "saxen" {
  export function decode(xml: string): string;
  export class Parser {
    on(event: "openTag", hook: (name: string, attributes: () => Record<string, string>) => void): this;
    on(event: "closeTag" | "text" | "cdata", hook: (nameOrText: string) => void): this;
    /** @throws if the XML is not well formed. */
    parse(xml: string): void;
  }
}
