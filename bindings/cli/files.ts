/** Reads and writes the user's files, with the system's errors put into words. */

import { constants as limits } from "node:buffer";
import { accessSync, constants, fstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { decodeFile } from "../csv/decode.ts";
import { checkSheetUsed } from "../csv/prepare.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control } from "../data/message.ts";
import { type FileFlags, type Flags, flagName } from "./flags.ts";
import { termFiles } from "./term-flags.ts";
import { blame, say, usageError } from "./terminal.ts";

export const STANDARD_INPUT = "-";

const INPUT_FLAGS = [
  "source",
  "pairs",
  "holdings",
  "trades",
  "currencies",
  "fx",
  "weights",
  "factors",
  "universe",
  "flows",
  "riskBudgets",
  "marketWeights",
  "views",
  "riskFreeFile",
  "loadNetwork",
] as const;
/** The ending keeps `--report a.csv b.csv`, with the page's name forgotten, from destroying a.csv. */
const OUTPUT_ENDINGS = { report: ".html", saveNetwork: ".json", saveWeights: ".csv" } as const;

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "a part of this path is not a folder",
  EISDIR: "this is a folder: name a file",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
  Z_DATA_ERROR: "this is not valid gzip: if it is plain text, take .gz off its name",
  Z_BUF_ERROR: "the gzip data is cut short: fetch the file again",
};

export const labelOf = (path: string): string => (path === STANDARD_INPUT ? "standard input" : path);

export function fileError(subject: string, error: unknown): CrossfolioError {
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (!code.endsWith("TOO_LARGE"))
    return new CrossfolioError("file", `${subject}: ${REASONS[code] ?? message}`);
  const most = Math.round(limits.MAX_STRING_LENGTH / 2 ** 20);
  return new CrossfolioError("too-large", `${subject}: its text exceeds ${most} MiB: split it by asset`);
}

function checkLength(bytes: number): void {
  if (bytes > limits.MAX_STRING_LENGTH) throw Object.assign(new RangeError(), { code: "TOO_LARGE" });
}

let piped: Promise<Buffer> | undefined;

/** It is kept, as each setting of a grid reads the files of its terms. */
function readStandardInput(): Promise<Buffer> {
  piped ??= buffer(process.stdin);
  return piped;
}

/** Unpacks gzip here, as zlib is quicker than the streams with which `decodeFile` would. */
export async function readBytes(path: string): Promise<Uint8Array> {
  try {
    if (path !== STANDARD_INPUT) checkLength(statSync(path).size);
    const stored = path === STANDARD_INPUT ? await readStandardInput() : readFileSync(path);
    return /\.gz$/i.test(path) ? gunzipSync(stored, { maxOutputLength: limits.MAX_STRING_LENGTH }) : stored;
  } catch (error) {
    throw fileError(labelOf(path), error);
  }
}

/** A file's text, and the flags that hold for it. */
export interface TextFile extends FileFlags {
  path: string;
  text: string;
}

/** For a file other than the target and the sources, which alone take a `--column` or a `--sheet` without a file's name. */
export function flagsOfFile(path: string, { encoding, decimal, dateOrder, byFile }: Flags): FileFlags {
  return { encoding, decimal, dateOrder, ...byFile?.get(path) };
}

/** Gives the text of a CSV file, or of a workbook's sheet, to `parse`, and puts the file's name before any error. */
export async function readFile<Result>(
  path: string,
  flags: Flags,
  parse: (file: TextFile) => Result,
): Promise<Result> {
  const own = flagsOfFile(path, flags);
  const { encoding, decimal } = own;
  const bytes = await readBytes(path);
  const decoding = { name: path, encoding, decimal, sheet: own.sheet };
  const { text, sheet, warnings } = await decodeFile(bytes, decoding).catch(blameFile(path));
  if (warnings.length > 0)
    say(`${labelOf(path)}: the sheet ${sheet} was read; --sheet ${path}:NAME takes another`);
  try {
    checkSheetUsed([{ isWorkbook: sheet !== undefined }], own);
    return parse({ ...own, path, text });
  } catch (error) {
    return blameFile(path)(error);
  }
}

/** Puts a file's name before an error, and into any advice on its column or sheet. */
export const blameFile =
  (path: string) =>
  (error: unknown): never => {
    if (!(error instanceof CrossfolioError)) throw error;
    const parts = error.parts.map((part) =>
      typeof part !== "string" && ["column", "sheet"].includes(part.option) && error.code !== "option"
        ? control(part.option, `${path}:${part.values[0] ?? "NAME"}`)
        : part,
    );
    return blame(labelOf(path))(new CrossfolioError(error.code, parts));
  };

/** Replaces the file in one step, so that a failure leaves the old one whole. */
export async function writeFile(path: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await writeFileAtomic(path, text).catch((error) => {
    throw fileError(`cannot write ${path}`, error);
  });
}

function statOf(path: string): Stats | undefined {
  try {
    return path === STANDARD_INPUT ? fstatSync(0) : statSync(path);
  } catch {
    // Whoever opens the path says why that fails.
    return undefined;
  }
}

export const inputPaths = (files: readonly string[], flags: Flags): string[] => [
  ...files,
  ...INPUT_FLAGS.flatMap((key) => flags[key] ?? []),
  ...termFiles(flags),
  ...[flags.lotSize, flags.cost].filter((given) => typeof given === "string"),
];

/** Refuses, before any work, an output that cannot be written or that would replace an input. */
export function checkPaths(files: readonly string[], flags: Flags): void {
  const inputs = inputPaths(files, flags);
  if (inputs.filter((path) => path === STANDARD_INPUT).length > 1) {
    throw usageError("standard input can be read only once: give - for one file");
  }
  for (const key of Object.keys(OUTPUT_ENDINGS) as (keyof typeof OUTPUT_ENDINGS)[]) {
    const path = flags[key];
    if (path === undefined) continue;
    const old = statOf(path);
    const twin = old && inputs.map(statOf).some((input) => input?.ino === old.ino && input.dev === old.dev);
    if (twin) throw usageError(`${flagName(key)} ${path} would overwrite an input: choose another name`);
    if (!path.toLowerCase().endsWith(OUTPUT_ENDINGS[key])) {
      throw usageError(`${flagName(key)} needs a name that ends in ${OUTPUT_ENDINGS[key]}, got ${path}`);
    }
    // A study makes its own folder, or says that it cannot, before it starts.
    if (!old && flags.out !== undefined && resolve(flags.out) === resolve(dirname(path))) continue;
    try {
      if (old && !old.isFile()) throw new Error("it is not a plain file");
      if (old) accessSync(path, constants.W_OK);
      accessSync(`${dirname(path)}/`, constants.W_OK);
    } catch (error) {
      throw fileError(`cannot write ${path}`, error);
    }
  }
}
