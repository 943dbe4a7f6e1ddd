/** Writes the page of `--report`. A page is sent to others, so it names files without the folders that they lie in. */
import type { Warning } from "../data/errors.ts";
import { writeFile } from "./files.ts";
import type { Log } from "./terminal.ts";

/** What a page says of files. */
interface FileWords {
  footnotes: string[];
  warnings: Warning[];
  datasets: string[] | undefined;
}

/** Gives the function that cuts each path in a text to its name, and as many folders as tell it from the others. */
export function pathShortener(paths: readonly string[]): (text: string) => string {
  const tailOf = (path: string, parts: number): string => path.split(/[\\/]/).slice(-parts).join("/");
  const shortest = (path: string, parts = 1): string =>
    paths.some((other) => other !== path && tailOf(other, parts) === tailOf(path, parts)) &&
    parts < path.length
      ? shortest(path, parts + 1)
      : tailOf(path, parts);
  // One path may be the end of another.
  const longestFirst = paths.toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((path) => path.replace(/\W/g, "\\$&")).join("|"), "g");
  return (text) => text.replace(pattern, (path) => shortest(path));
}

export async function writeReport(
  path: string,
  log: Log,
  draw: (reports: typeof import("../report/index.ts"), words: FileWords) => string,
  datasets?: readonly string[],
): Promise<void> {
  const shorten = pathShortener(log.paths);
  const words = {
    footnotes: log.notes.map(shorten),
    warnings: log.warnings.map(({ code, message }) => ({ code, message: shorten(message) })),
    datasets: datasets?.map(shorten),
  };
  await writeFile(path, draw(await import("../report/index.ts"), words));
}
