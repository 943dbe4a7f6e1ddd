/** Numbers as people write them: `1234.5`, `$1,234.50`, `1.234,5 €`, `(0.5)`, `1.5%`. */
import { checkChoice } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { forEachRow, type Sheet } from "./sheet.ts";
import type { Decimal } from "./types.ts";
import { quoted } from "./wording.ts";

const MISSING = /^(?:|[-–—.?]+|n\.?[/ ]?[ad]\.?|nan|null|none|nil|missing|<na>|#[\p{L}/].*)$/iu;
/** Tables of prices give events rows of their own: "0.24 Dividend", "4:1 Stock Splits". */
const EVENT =
  /^(?=.*\d)[\p{Sc}\d.,:/ ]*(?:cash |stock )?(?:dividend|split|distribution|capital gain)\p{L}*[\p{Sc}\d.,:/ ]*$/iu;
const CURRENCY =
  /(?:US|HK|NZ|[ACRS])?\p{Sc}|USD|EUR|GB[PXp]|JPY|CHF|CNY|HKD|CAD|AUD|INR|SEK|NOK|DKK|PLN|zł|kr\.?/u;
const EXPONENT = String.raw`(?:[eE][-+]?\d+)?`;

/** Groups are of three digits, or of two before the last as in India, and never follow a leading zero. */
const numberPattern = (mark: string, group: string): RegExp =>
  new RegExp(
    String.raw`^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[${group} '’]\d{2,3})*[${group} '’]\d{3})(?:[${mark}]\d*)?|[${mark}]\d+)${EXPONENT}$`,
  );
const PATTERNS = { ".": numberPattern(".", ","), ",": numberPattern(",", ".") };

const PLAIN = /^ *[-+]?\d+(?:\.\d+)?(?:e[-+]?\d\d?)? *$/i;
/** Every row has a date, which must be known for no number at a glance. */
const DATE_MARK = /\d[-/]\d/;
const LONGEST_NUMBER = 100;

/** The value of a cell in any spelling, or NaN if it is no finite number. `1.5%` is 0.015. */
export function parseNumber(cell: string, decimal: Decimal): number {
  if (cell.length > LONGEST_NUMBER) return Number.NaN;
  if (decimal === "." && PLAIN.test(cell)) return Number(cell);
  if (DATE_MARK.test(cell) || !/\p{Nd}/u.test(cell)) return Number.NaN;
  const bare = cell
    .normalize("NFKC")
    .replace(CURRENCY, "")
    .trim()
    .replace(/^\((.*)\)$|^(\d.*)-$/, "-$1$2")
    .replace(/^[-−–]\s*/, "-");
  const isPercent = bare.endsWith("%");
  const digits = isPercent ? bare.slice(0, -1).trimEnd() : bare;
  if (!PATTERNS[decimal].test(digits)) return Number.NaN;
  const value = Number(
    decimal === "." ? digits.replace(/[, '’]/g, "") : digits.replace(/[. '’]/g, "").replace(",", "."),
  );
  if (!Number.isFinite(value)) return Number.NaN;
  return isPercent ? value / 100 : value;
}

export const isCurrency = (cell: string): boolean => cell.replace(CURRENCY, "") === "";

export const isEvent = (cell: string): boolean => cell.length < LONGEST_NUMBER && EVENT.test(cell.trim());

export const isMissing = (cell: string): boolean => MISSING.test(cell.trim()) || isEvent(cell);

/** Research databases write a letter for the reason why a return is missing: `C`, `B`, or SAS's `.B`. */
export const isLetterCode = (cell: string): boolean => /^\s*\.?[A-Z]\s*$/.test(cell);

export const isNumber = (cell: string): boolean =>
  !Number.isNaN(parseNumber(cell, ".")) || !Number.isNaN(parseNumber(cell, ","));

/** The value of a cell that must hold a number or a gap (NaN). */
export function readNumber(cell: string, decimal: Decimal, line: number, label: string): number {
  const value = parseNumber(cell, decimal);
  if (!Number.isNaN(value) || isMissing(cell)) return value;
  const fix = isNumber(cell)
    ? phrase`the decimal mark is "${decimal}" elsewhere; correct the cell, or set ${control("decimal")}`
    : "correct the cell, or leave it blank";
  throw new CrossfolioError(
    "number",
    phrase`${label} on line ${line} is ${quoted(cell.trim())}, not a number: ${fix}`,
  );
}

/** The mark given, or that of the first cell from `firstLine` on that can be read in one way only. */
export function findDecimal(
  sheet: Sheet,
  firstLine: number,
  columns: readonly number[],
  given?: Decimal,
): Decimal {
  if (given !== undefined) return checkChoice("decimal", given, [".", ","]);
  let found: Decimal | undefined;
  let doubt: string | undefined;
  const inspect = (cells: string[], line: number): "stop" | undefined => {
    for (const column of columns) {
      const cell = cells[column] ?? "";
      if (!/[.,]/.test(cell)) continue;
      const fits = ([".", ","] as const).filter((mark) => !Number.isNaN(parseNumber(cell, mark)));
      // Where commas separate the cells, a lone point is a decimal point.
      const isPoint = fits.length === 2 && sheet.separator[0] === "," && cell.includes(".");
      if (fits.length === 2 && !isPoint) doubt ??= `${quoted(cell.trim())} on line ${line}`;
      if (fits.length !== 1) continue;
      found = fits[0];
      return "stop";
    }
  };
  if (!sheet.head.some(({ cells, line }) => line >= firstLine && inspect(cells, line))) {
    forEachRow(sheet, firstLine, inspect);
  }
  if (found || !doubt) return found ?? ".";
  throw new CrossfolioError(
    "ambiguous-decimal",
    phrase`${doubt} may have a decimal mark or a thousands separator: give the decimal mark with ${control("decimal", ".", ",")}`,
  );
}
