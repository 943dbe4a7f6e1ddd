/** A stored number as text: with the meaning that its format shows, and with every digit. */
import { format, isDateFormat } from "numfmt";
import { parseNumber } from "../numbers.ts";
import type { Decimal } from "../types.ts";
import { elementsAt } from "./xml.ts";

export type Spelling = (value: number) => string;

export interface Conventions {
  decimal: Decimal;
  /** Days count from 1904, as in workbooks from old Macs, and not from 1900. */
  isFrom1904: boolean;
}

/** The formats that a workbook names by number alone (ECMA-376, 18.8.30), East Asian and Thai ones included. */
const BUILT_IN = [
  { code: "0%", ids: /^(?:9|10|67|68)$/ },
  { code: "yyyy-mm-dd", ids: /^(?:1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8]|7[1-9]|8[01])$/ },
];
/** Spreadsheets accept no longer format. */
const LONGEST_CODE = 255;
const DAY_SECONDS = 86_400;
/** The serial numbers of 1970-01-01, and of the 29 February 1900 that Excel counts though there was none. */
const SERIALS = { unixFrom1900: 25_569, unixFrom1904: 24_107, falseLeapDay: 60 };

/** Gives the spelling of a style, by its position in the workbook's list. */
export function spellingsOf(
  styles: string | undefined,
  conventions: Conventions,
): (style: number) => Spelling {
  const formats = styles ? elementsAt(styles, "numFmts/numFmt") : [];
  const codes = new Map(formats.map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const ids = (styles ? elementsAt(styles, "cellXfs/xf") : []).map(({ numFmtId }) => numFmtId);
  const spellings = new Map<string, Spelling>();
  return (style) => {
    const id = ids[style] ?? "0";
    let spelling = spellings.get(id);
    if (!spelling) {
      const code = codes.get(id) ?? BUILT_IN.find(({ ids }) => ids.test(id))?.code ?? "General";
      spelling = spellingOf(code.slice(0, LONGEST_CODE), conventions);
      spellings.set(id, spelling);
    }
    return spelling;
  };
}

function spellingOf(code: string, { decimal, isFrom1904 }: Conventions): Spelling {
  const marked = (digits: string): string => (decimal === "." ? digits : digits.replace(".", decimal));
  if (isDateFormat(code)) return (serial) => spellSerial(serial, isFrom1904) ?? marked(`${serial}`);
  // Codes such as Shenzhen's 000001 are often numbers that a format pads.
  if (/^00+$/.test(code))
    return (value) => marked(`${value}`).replace(/^\d+$/, (id) => id.padStart(code.length, "0"));
  // How 1 is shown tells the unit. A percent sign in quotes is only a label, and does not scale.
  const one = format(code, 1, { throws: false });
  if (one.includes("%") && one.includes("100")) return (value) => `${marked(timesHundred(value))}%`;
  const unit = one.replace(/[\d\s.,]/g, "");
  const isCurrency = unit !== "" && parseNumber(`1 ${unit}`, ".") === 1;
  const suffix = isCurrency ? ` ${unit}` : unit === "%" ? unit : "";
  return (value) => marked(`${value}`) + suffix;
}

/** Moves the point in the digits, as multiplying would round: 0.07 * 100 is 7.000000000000001. */
function timesHundred(value: number): string {
  const digits = `${Math.abs(value)}`;
  const sign = value < 0 ? "-" : "";
  if (digits.includes("e")) return sign + digits.replace(/[-+]\d+$/, (exponent) => `${Number(exponent) + 2}`);
  const point = digits.indexOf(".");
  if (point < 0) return value === 0 ? "0" : `${sign}${digits}00`;
  const cents = digits.slice(point + 1, point + 3).padEnd(2, "0");
  const whole = sign + (digits[0] === "0" ? Number(cents) : digits.slice(0, point) + cents);
  // Joining makes one flat string, where adding would keep its pieces for the collector to walk.
  return digits.length > point + 3 ? [whole, digits.slice(point + 3)].join(".") : whole;
}

/** Gives `undefined` for a number that is no day of the years 0 to 9999, such as 20240102. */
function spellSerial(serial: number, isFrom1904: boolean): string | undefined {
  const isEarly = serial >= 1 && serial < SERIALS.falseLeapDay;
  const days = isFrom1904 ? serial - SERIALS.unixFrom1904 : serial - SERIALS.unixFrom1900 + Number(isEarly);
  // Days are stored as doubles, which may fall a hair short of midnight.
  const written: string | null = new Date(1000 * Math.round(days * DAY_SECONDS)).toJSON();
  if (!written || !/^\d/.test(written)) return undefined;
  return serial >= 0 && serial < 1 ? written.slice(11, 19) : spellIsoDate(written);
}

/** The day and time as they are written, whatever the zone. Midnight is left out, as is the day 0 of a bare time. */
export const spellIsoDate = (written: string): string =>
  written
    .slice(0, 19)
    .replace(/^(?:1899-12-3[01])?T/, "")
    .replace(/T00:00(?::00)?Z?$/, "");
