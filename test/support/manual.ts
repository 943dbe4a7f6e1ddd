/** The parts of a page of the manual. */
import { readFileSync } from "node:fs";
import { posix } from "node:path";

const matchesIn = (page, pattern) => [...readFileSync(page, "utf8").matchAll(pattern)];

export const blocksOf = (page, language) =>
  matchesIn(page, new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")).map(([, code]) => code);

/** Commands with a queue need Redis, and have tests of their own. */
export const commandsOf = (page) =>
  blocksOf(page, "sh").flatMap((block) =>
    [...block.matchAll(/^(?:npx )?crossfolio (?!.*--queue)([^#\n]*)/gm)].map(([, line]) => line),
  );

/** Links within the project, with paths from its root. */
export const linksOf = (page) =>
  matchesIn(page, /\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g).map(([, path, heading]) => ({
    file: path ? posix.join(posix.dirname(page), path) : page,
    heading,
  }));

/** As GitHub spells them in links. */
export const headingsOf = (page) =>
  matchesIn(page, /^#+ (.*)/gm).map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
