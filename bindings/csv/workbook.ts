/** One sheet of an `.xlsx` workbook as CSV text, so that its cells meet the same rules as any other file's. */
import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";
import Papa from "papaparse";
import readSheets from "read-excel-file/universal";
import { checkSize } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import type { Decoded } from "./decode.ts";
import { findLabel } from "./labels.ts";
import type { Decimal, DecodeOptions } from "./types.ts";
import { quoted } from "./wording.ts";

/** About 6 million numbers, whose parsing takes a gigabyte. */
const MOST_UNPACKED_MIB = 256;
/** Sheets pack to a tenth or a twentieth, so a part of some size that packs better than this holds no table. */
const BOMB = { ratio: 200, bytes: 2 ** 23 };
/** A cell holds 32,767 characters at most, and the parser takes quadratic time over a longer text. */
const LONGEST_TEXT = 2 ** 19;
const MOST_PARTS = 10_000;
const MOST_ROWS = 2 ** 20;
/** A workbook stores a time of day as a date before this. */
const FIRST_DAY = Date.UTC(1899, 11, 31);

export async function readWorkbook(
  bytes: Uint8Array,
  { sheet: wanted, decimal }: DecodeOptions,
): Promise<Decoded> {
  const sheets = await repack(bytes)
    .then((archive) => readSheets(archive.buffer as ArrayBuffer))
    .catch((cause) => {
      if (cause instanceof CrossfolioError) throw cause;
      const message =
        "the file is no .xlsx workbook, or is damaged or has a password: save it again, or as CSV";
      throw new CrossfolioError("workbook", message, { cause });
    });
  const filled = sheets.filter(({ data }) => data.length > 0);
  const chosen =
    wanted === undefined
      ? filled[0]
      : sheets[
          findSheet(
            sheets.map(({ sheet }) => sheet),
            `${wanted}`,
          )
        ];
  if (!chosen) throw new CrossfolioError("empty", "the workbook is empty: export it again");
  const rows = chosen.data.map((cells) => cells.map((cell) => spell(cell, decimal)));
  const decoded = { text: Papa.unparse(rows, { newline: "\n" }), sheet: chosen.sheet };
  if (wanted !== undefined || filled.length === 1) return { ...decoded, warnings: [] };
  const others = listNames(filled.slice(1).map(({ sheet }) => sheet));
  const message = phrase`the sheet ${chosen.sheet} was read, but the workbook also has ${others}: choose with ${control("sheet")}`;
  return { ...decoded, warnings: [{ code: "first-sheet", ...worded(message) }] };
}

/** By its name, or else by its position from 1. */
function findSheet(names: readonly string[], wanted: string): number {
  const named = findLabel(names, wanted);
  const at = named < 0 ? Number(wanted) - 1 : named;
  if (at in names) return at;
  throw new CrossfolioError(
    "unknown-sheet",
    phrase`no sheet is named ${quoted(wanted)}: choose one of ${listNames(names)} with ${control("sheet")}`,
  );
}

function spell(cell: unknown, decimal: Decimal = "."): string {
  if (typeof cell === "number") return `${cell}`.replace(".", decimal);
  if (!(cell instanceof Date)) return `${cell ?? ""}`;
  // Days are stored as doubles, which may fall a hair short of midnight.
  const time = new Date(Math.round(cell.getTime() / 1000) * 1000);
  if (Number.isNaN(time.getTime())) return "no date";
  const written = time.toISOString().slice(0, 19);
  return time.getTime() < FIRST_DAY ? written.slice(11) : written.replace("T00:00:00", "");
}

/**
 * The parser trusts sizes and ignores checksums, so zip.js unpacks the parts first and holds each to
 * both. The parser gets them back uncompressed.
 */
async function repack(bytes: Uint8Array): Promise<Uint8Array> {
  const reader = new ZipReader(new Uint8ArrayReader(bytes), { checkSignature: true, useWebWorkers: false });
  const parts = [];
  let size = 0;
  for await (const entry of reader.getEntriesGenerator()) {
    if (entry.directory || !/\.(?:xml|rels)$/.test(entry.filename)) continue;
    parts.push(entry);
    size += entry.uncompressedSize;
    const isBomb = entry.uncompressedSize > Math.max(BOMB.bytes, BOMB.ratio * entry.compressedSize);
    if (!isBomb && size <= MOST_UNPACKED_MIB * 2 ** 20 && parts.length <= MOST_PARTS) continue;
    const limits = `${MOST_UNPACKED_MIB} MiB, ${BOMB.ratio} times its size or ${MOST_PARTS} parts`;
    throw new CrossfolioError(
      "too-large",
      `the workbook unpacks to more than ${limits}: save the sheet as CSV`,
    );
  }
  const writer = new ZipWriter(new Uint8ArrayWriter(), { level: 0, useWebWorkers: false });
  let cells = 0;
  for (const part of parts) {
    const xml = new TextDecoder().decode(await part.getData(new Uint8ArrayWriter()));
    checkTexts(xml);
    cells += gridSize(xml);
    checkSize(0, cells);
    // The parser would make a blank of #N/A, which in a file of limits means no limit.
    const withErrorsAsText = xml.replaceAll(' t="e"', ' t="str"');
    await writer.add(part.filename, new Uint8ArrayReader(new TextEncoder().encode(withErrorsAsText)));
  }
  return writer.close();
}

function checkTexts(xml: string): void {
  for (let at = 0; at + LONGEST_TEXT < xml.length; at += LONGEST_TEXT) {
    if (!xml.slice(at, at + LONGEST_TEXT).includes("<"))
      throw new RangeError("a text is longer than any cell");
  }
}

/** The parser fills the whole grid up to the furthest cell, however few cells hold anything. */
function gridSize(xml: string): number {
  let rows = 0;
  let columns = 1;
  for (const [, letters, row] of xml.matchAll(/\sr\s*=\s*["']([A-Z]*)([^"']*)/g)) {
    let column = 0;
    for (let at = 0; at < letters.length; at++) column = 26 * column + letters.charCodeAt(at) - 64;
    columns = Math.max(columns, column);
    rows = Math.max(rows, Number(row) || 0);
  }
  if (rows > MOST_ROWS) throw new RangeError("a row lies beyond the end of a sheet");
  return rows * columns;
}
