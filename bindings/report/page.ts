/** Turns cards into the text of a page. */
import { element, list } from "./elements.ts";
import { STYLE } from "./style.ts";
import type { Report } from "./types.ts";

/** Whatever a page came to hold, it could neither run a script nor reach the network. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

export function pageText(
  document: Document,
  { title, settings = [] }: { title: string; settings?: readonly string[] },
  { notes = [], footnotes = [] }: Report,
  cards: readonly Element[],
): string {
  const heading = element(document, "h1", title);
  const header = element(
    document,
    "header",
    heading,
    list(document, "settings", settings),
    list(document, "notes", notes),
  );
  const main = element(document, "main.grid", ...cards);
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
