/** Reads the terminal's output and a page in the same terms, so that the two can be compared. */
import { expect } from "vitest";

const squeezed = (text) => text.replace(/\s+/g, " ").trim();

/** Each card's title, caption and rows. A row is its cells with a space between, without drawings. */
export const cardsOf = (page) =>
  page.$$eval("main section.card", (cards) =>
    cards.map((card) => ({
      title: card.querySelector("h2").textContent,
      text: card.textContent,
      rows: Array.from(card.querySelectorAll("tr"), (row) =>
        Array.from(row.querySelectorAll(":scope > :not(.drawn)"), (cell) => cell.textContent),
      ),
    })),
  );

export const cardOf = async (page, title) => (await cardsOf(page)).find((card) => card.title === title);

export const columnOf = ({ rows: [head, ...rows] }, heading) =>
  rows.map((row) => row[head.indexOf(heading)]).filter((cell) => cell !== heading);

/** Every table of the terminal is on the page, row for row, and so is every sentence. */
export async function expectAgreement(page, stdout) {
  const text = squeezed(await page.innerText("body"));
  const tables = (await cardsOf(page)).map(({ title, rows }) => {
    const lines = rows.map(([name, ...figures]) => squeezed([name || title, ...figures].join(" ")));
    // A long list runs in several columns, each under the same headings.
    return lines.filter((line, at) => at === 0 || line !== lines[0]);
  });
  const paragraphs = stdout.trim().split("\n\n");
  expect(paragraphs.length).toBeGreaterThan(2);
  for (const paragraph of paragraphs) {
    const [head, rule = "", ...rows] = paragraph.split("\n");
    if (/^[- ]+$/.test(rule)) expect(tables).toContainEqual([head, ...rows].map(squeezed));
    else expect(text).toContain(squeezed(paragraph));
  }
}

/** The text of whatever reaches past the side of its card, or is cut short. */
export const spills = (page, selector) =>
  page.$$eval(selector, (nodes) =>
    nodes
      .filter((node) => {
        const [own, card] = [node, node.closest(".card")].map((box) => box.getBoundingClientRect());
        const isCut = node instanceof HTMLElement && node.scrollWidth > node.clientWidth + 1;
        return own.width > 0 && (isCut || own.left < card.left || own.right > card.right);
      })
      .map((node) => node.textContent),
  );

/** The words of usual length, among the names in tables and legends, that lie on two lines. */
export const brokenWords = (page) =>
  page.$$eval("td:first-child, .legend li", (names) =>
    names.flatMap((name) => {
      const walker = document.createTreeWalker(name, NodeFilter.SHOW_TEXT);
      const broken = [];
      for (let text = walker.nextNode(); text; text = walker.nextNode()) {
        for (const { 0: word, index } of text.data.matchAll(/\S+/g)) {
          const range = new Range();
          range.setStart(text, index);
          range.setEnd(text, index + word.length);
          if (word.length <= 24 && range.getClientRects().length > 1) broken.push(word);
        }
      }
      return broken;
    }),
  );
