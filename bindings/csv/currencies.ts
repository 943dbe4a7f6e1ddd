/** The currencies that cells and labels name. Sums of two are refused, unless `exchange.ts` has converted them. */
import { listNames } from "../data/errors.ts";

const CODES =
  "USD|EUR|GB[PXp]|JPY|CHF|CNY|CNH|HKD|CAD|AUD|NZD|SGD|INR|KRW|TWD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZA[RCc]|IL[SA]";
export const CURRENCY: RegExp = new RegExp(String.raw`(?:US|HK|NZ|[ACRS])?\p{Sc}|${CODES}|zł|kr\.?`, "u");

/** The codes that a sign may stand for. Pence (GBp, GBX) are not pounds. */
const MEANINGS: Record<string, string[]> = {
  $: ["USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN"],
  US$: ["USD"],
  HK$: ["HKD"],
  NZ$: ["NZD"],
  A$: ["AUD"],
  C$: ["CAD"],
  R$: ["BRL"],
  S$: ["SGD"],
  "€": ["EUR"],
  "£": ["GBP"],
  "¥": ["JPY", "CNY", "CNH"],
  "₹": ["INR"],
  "₩": ["KRW"],
  zł: ["PLN"],
  kr: ["SEK", "NOK", "DKK"],
  GBp: ["GBX"],
  ZAc: ["ZAC"],
};

export const meaningsOf = (currency: string): string[] =>
  Object.hasOwn(MEANINGS, currency) ? MEANINGS[currency] : [currency.toUpperCase()];

export const isCurrency = (cell: string): boolean => cell.replace(CURRENCY, "") === "";

/** The sign or code in a cell such as `$1,200` or `1200 EUR`. */
export const currencyIn = (cell: string): string | undefined =>
  CURRENCY.exec(cell.normalize("NFKC"))?.[0].replace(".", "");

/**
 * Says which things are in which currency, unless one currency fits them all.
 * @example describeMix([["A", "$"], ["B", "USD"], ["C", "GBp"]]); // "$ (A), USD (B) and GBp (C)"
 */
export function describeMix(items: readonly (readonly [string, string | undefined])[]): string | undefined {
  const names = new Map<string, string[]>();
  for (const [name, currency] of items) {
    if (currency && !names.get(currency)?.push(name)) names.set(currency, [name]);
  }
  const [first, ...others] = [...names.keys()].map(meaningsOf);
  if (!first || first.some((code) => others.every((codes) => codes.includes(code)))) return undefined;
  const lists = [...names].map(([currency, own]) => `${currency} (${listNames(own)})`);
  return `${lists.slice(0, -1).join(", ")} and ${lists.at(-1)}`;
}
