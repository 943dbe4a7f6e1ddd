/** Turns cards into the text of a page, in a document that needs no browser. */
import { parseHTML } from "linkedom";
import { invalidOption } from "../data/checks.ts";
import { element, list } from "./elements.ts";
import { STYLE } from "./style.ts";
import type { Report } from "./types.ts";

/** Whatever a page came to hold, it could neither run a script nor reach the network. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

export function page(
  { title, settings = [] }: { title: string; settings?: readonly string[] },
  { notes = [], footnotes = [] }: Report,
  cardsIn: (document: Document) => Element[],
): string {
  if (!Array.isArray(notes)) throw invalidOption("notes", "a list of lines", notes);
  if (!Array.isArray(footnotes)) throw invalidOption("footnotes", "a list of lines", footnotes);
  const { document } = parseHTML("<!doctype html><html></html>");
  const heading = element(document, "h1", title);
  const header = element(
    document,
    "header",
    heading,
    list(document, "settings", settings),
    list(document, "notes", notes),
  );
  const main = element(document, "main.grid", ...cardsIn(document));
  const footer = element(document, "footer", list(document, "notes", footnotes), "Made with crossfolio.");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${heading.innerHTML}</title>
<style>${STYLE}</style>
</head>
<body>
${header.outerHTML}
${main.outerHTML}
${footer.outerHTML}
</body>
</html>
`;
}
