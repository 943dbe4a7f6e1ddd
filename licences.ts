/** Gathers the licences of the code that the build bundles, with those of the code that its packages took from others. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";

/** Packages that ship no licence, with the package of their project that does. */
const LICENSED_WITH: Record<string, string> = { "@assemblyscript/loader": "node_modules/assemblyscript" };
/** Sources that a comment credits without their copyright, with the notice that it lacks. */
const CREDITED: Record<string, string> = {
  "github.com/mathiasbynens/he": "he is Copyright Mathias Bynens, under the MIT licence.",
};

const LICENCE_FILE = /^(?:licen[cs]e|notice|copying|third.party)/i;
const README_LICENCE = /^(?:#+ *licen[cs]e.*|licen[cs]e.*\n[-=]+)\n([\s\S]*?copyright[\s\S]*)/im;
const COMMENT = /^[ \t]*\/\*[\s\S]*?\*\/|(?:^[ \t]*\/\/.*\n)+/gm;
const COPYRIGHT = /copyright|©|\(c\) \d/i;
const CREDIT = /\b(?:adapted|borrowed|copied|ported|taken) from\b.*https?:/i;
const VENDOR_FOLDER = /^(?:vendor(?:ed)?|third.party)$/i;
const INTRODUCTION = `This folder holds code from the packages below. Some of them hold code of others, whose notices follow their own.
Where a notice only names its licence, the terms are those printed in full for another package.\n`;

const read = (path: string): string => readFileSync(path, "utf8").replaceAll("\r", "");

/** The folder's licence files, or else what its README says under that heading. */
function licencesIn(folder: string): string[] {
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const named = (pattern: RegExp): string[] =>
    files.filter(({ name }) => pattern.test(name)).map(({ name }) => read(`${folder}/${name}`));
  const texts = named(LICENCE_FILE);
  return texts.length > 0 ? texts : named(/^readme/i).flatMap((text) => README_LICENCE.exec(text)?.[1] ?? []);
}

/** The comments that claim a copyright, or say that code was taken from elsewhere. */
function noticesIn(file: string): string[] {
  return (read(file).match(COMMENT) ?? []).flatMap((comment) => {
    const text = comment.replace(/\*\/$|^[ \t]*(?:\/\*[*!]?|\/\/|\*(?!\/)) ?/gm, "").trim();
    if (COPYRIGHT.test(text)) return text;
    if (!CREDIT.test(text)) return [];
    const source = Object.keys(CREDITED).find((address) => text.includes(address));
    if (source) return CREDITED[source];
    throw new Error(`${file} credits other code, so add its notice to CREDITED: ${text}`);
  });
}

/** The package that holds a file, and every text that applies to the file. */
function termsOf(file: string): { owner: string; texts: string[] } {
  const [root] = file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) as RegExpMatchArray;
  const { name, version, dependencies, devDependencies } = JSON.parse(read(`${root}/package.json`));
  const own = licencesIn(LICENSED_WITH[name] ?? root);
  if (own.length === 0) throw new Error(`${root} ships no licence`);

  const folders: string[] = [];
  for (let folder = dirname(file); folder !== root; folder = dirname(folder)) folders.push(folder);
  const others = [...folders.flatMap(licencesIn), ...noticesIn(file)];
  // A copy of another project usually has a folder to itself, with its name or with a README.
  const copy = folders.find(
    (folder) =>
      VENDOR_FOLDER.test(basename(folder)) ||
      basename(folder) in { ...dependencies, ...devDependencies } ||
      existsSync(`${folder}/README.md`),
  );
  if (copy && others.length === 0)
    throw new Error(`${copy} seems to be copied from elsewhere, but has no licence`);
  return { owner: `${name} ${version}`, texts: [...own, ...others].map((text) => text.trim()) };
}

/**
 * A text that many packages share is given once.
 * @throws if the terms of some code cannot be found, so that nothing ships without them.
 */
export function licencesOf(files: readonly string[]): string {
  const owners = new Map<string, Set<string>>();
  for (const { owner, texts } of [...new Set(files)].sort().map(termsOf)) {
    for (const text of texts) owners.set(text, (owners.get(text) ?? new Set()).add(owner));
  }
  const sections = [...owners].map(([text, names]) => `${[...names].join("\n")}\n\n${text}\n`);
  return [INTRODUCTION, ...sections].join(`\n${"=".repeat(80)}\n`);
}
