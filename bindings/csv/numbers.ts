/** Numbers as people write them: `1234.5`, `$1,234.50`, `1.234,5 €`, `(0.5)`, `1.5%`. */
import { checkChoice } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { CURRENCY } from "./currencies.ts";
import type { Sheet } from "./sheet.ts";
import type { Decimal } from "./types.ts";
import { quoted } from "./wording.ts";

const MISSING = /^(?:|[-–—.?]+|n\.?[/ ]?[ad]\.?|nan|null|none|nil|missing|<na>|#[\p{L}/].*)$/iu;
/** Tables of prices give events rows of their own: "0.24 Dividend", "4:1 Stock Splits". */
const EVENT =
  /^(?=.*\d)[\p{Sc}\d.,:/ ]*(?:cash |stock )?(?:dividend|split|distribution|capital gain)\p{L}*[\p{Sc}\d.,:/ ]*$/iu;
const EXPONENT = String.raw`(?:[eE][-+]?\d+)?`;

/** Groups are of three digits, or of two before the last as in India, and never follow a leading zero. */
const numberPattern = (mark: string, group: string): RegExp =>
  new RegExp(
    String.raw`^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[${group} '’]\d{2,3})*[${group} '’]\d{3})(?:[${mark}]\d*)?|[${mark}]\d+)${EXPONENT}$`,
  );
const PATTERNS = { ".": numberPattern(".", ","), ",": numberPattern(",", ".") };

const PLAIN = /^ *[-+]?\d+(?:\.\d+)?(?:e[-+]?\d\d?)? *$/i;
const PLAIN_PERCENT = /^-?\d+(?:\.\d+)?%$/;
/** Every row has a date, which must be known for no number at a glance. */
const DATE_MARK = /\d[-/]\d/;
const LONGEST_NUMBER = 100;

/** Shifts the exponent rather than dividing, so that 1.1% has the same bits as 0.011. */
const fromPercent = (digits: string): number => Number(`${digits}e-2`) || Number(digits) / 100;

/** The value of a cell in any spelling, or NaN if it is no finite number. `1.5%` is 0.015. */
export function parseNumber(cell: string, decimal: Decimal): number {
  if (cell.length > LONGEST_NUMBER) return Number.NaN;
  if (decimal === "." && PLAIN.test(cell)) return Number(cell);
  if (decimal === "." && PLAIN_PERCENT.test(cell)) return fromPercent(cell.slice(0, -1));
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
  const plain =
    decimal === "." ? digits.replace(/[, '’]/g, "") : digits.replace(/[. '’]/g, "").replace(",", ".");
  const value = isPercent ? fromPercent(plain) : Number(plain);
  return Number.isFinite(value) ? value : Number.NaN;
}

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

/** Shows cells to `inspect` until it returns true. */
export type Scan = (inspect: (cell: string, line: number) => boolean) => void;

const marksOf = (cell: string): Decimal[] =>
  /[.,]/.test(cell) ? ([".", ","] as const).filter((mark) => !Number.isNaN(parseNumber(cell, mark))) : [];

/**
 * The mark given, or that of the first cell that can be read in one way only.
 * @param scanOthers - Numbers beside those to be read, which settle a doubt if they agree.
 */
export function findDecimal(
  sheet: Sheet,
  given: Decimal | undefined,
  scan: Scan,
  scanOthers?: Scan,
): Decimal {
  if (given !== undefined) return checkChoice("decimal", given, [".", ","]);
  const found = new Set<Decimal>();
  let doubt: string | undefined;
  let isOpen = false;
  scan((cell, line) => {
    const fits = marksOf(cell);
    isOpen ||= fits.length === 2;
    // Where commas separate the cells, a lone point is a decimal point.
    const isPoint = sheet.separator[0] === "," && cell.includes(".");
    if (fits.length === 2 && !isPoint) doubt ??= `${quoted(cell.trim())} on line ${line}`;
    if (fits.length === 1) found.add(fits[0]);
    return found.size > 0;
  });
  if (found.size === 0 && isOpen) {
    scanOthers?.((cell) => {
      const fits = marksOf(cell);
      if (fits.length === 1) found.add(fits[0]);
      return found.size > 1;
    });
  }
  if (found.size === 1) return [...found][0];
  if (!doubt) return ".";
  throw new CrossfolioError(
    "ambiguous-decimal",
    phrase`${doubt} may have a decimal mark or a thousands separator: give the decimal mark with ${control("decimal", ".", ",")}`,
  );
}
