/** What the words of a header mean. Each pattern is matched against a label's letters, in lower case. */

/** Web pages run a label and its footnote together: "Close Close price adjusted for splits". */
const FOOTNOTE = /(?<=.{5})(?:(?:adjusted)?(?:close|closing)?price)?adjustedfor.*/;

export const lettersOf = (label: string): string =>
  label.replace(/\P{L}/gu, "").toLowerCase().replace(FOOTNOTE, "");

const matcher =
  (pattern: RegExp) =>
  (label: string): boolean =>
    pattern.test(lettersOf(label));

export const isDateLabel = matcher(
  /date$|^date|^(?:dat[ao]|datum|fecha|tarih|дата|time(?:stamp)?|unix|(?:trading)?day|week|month|quarter|year|period|yyyymm(?:dd)?|caldt)$|日期|日付|날짜/u,
);
export const isTimeLabel = matcher(/^(?:time|hour|(?:uhr)?zeit|heure|hora|session)$|时间|時間|時刻/u);
export const isCounterLabel = matcher(/^(?:|n|no|nr|t|id|index|row|obs|unnamed)$/);
/** These name a column of assets even if it holds digits, as Tokyo's and Hong Kong's codes do. */
export const isCodeLabel = matcher(
  /^(?:tickers?|tic|symbols?|(?:stock|ts)?code|permno|gvkey|isin|cusip|wkn|ric)$|代[码碼]|コード|코드/u,
);
export const isNameLabel = matcher(/^(?:asset|name|stock|security|instrument|fund|company|id)s?$/);

export const CURRENCY_LABEL: RegExp =
  /^(?:currency(?:primary|code)?|ccy|curcd[dm]?|w[aä]hrung|devise|valuta)$/;
export const isCurrencyLabel = matcher(CURRENCY_LABEL);
export const isRateLabel = matcher(/^(?:rf|riskfree(?:rate)?)$/);

export const isAdjustedClose = matcher(
  /^(?:adj(?:usted)?(?:close|price|closeprice)|adjusted|closeadj(?:usted)?)$/,
);
const isClose = matcher(/^(?:close(?:last|price)?|closing(?:price)?|pxlast|lastprice)$/);
/** Some of these are tickers too, so they count only where the file is known to list fields. */
const isValue = matcher(/^(?:price|last|(?:dly|mth)?prc|prcc[dm]|nav|value)$/);
export const isReturnLabel = matcher(/^(?:dly|mth|daily|weekly|monthly|simple|total)?ret(?:urns?)?$/);

/** A research database's price, as traded. Its returns, or a factor beside it, know of splits. */
export const isRawPriceLabel = matcher(/^(?:(?:dly|mth)?prc|prcc[dm])$/);
export const isSplitFactorLabel = matcher(/^(?:cfacpr|(?:dly|mth)cumfacpr|ajex(?:di|m))$/);
const isTradedPrice = (label: string): boolean =>
  isRawPriceLabel(label) || /^(?:price|last|nav)$/i.test(label);

/** What is read of a file that offers a choice. Orders need prices as they are traded, and all else adjusted ones. */
export type Quantity = "prices" | "returns" | "quotes";

/** The labels that hold a price or a return, the best first. */
export const RANKED_LABELS: Record<Quantity, ((label: string) => boolean)[]> = {
  prices: [isAdjustedClose, isClose, isValue, isReturnLabel],
  returns: [isReturnLabel, isAdjustedClose, isClose, isValue],
  quotes: [isClose, isTradedPrice, isAdjustedClose, isValue],
};

/** As in `Return (%)`. A name such as `5% Bond` states no unit. */
export const isPercentLabel = (label: string): boolean => /(?:\(%\)|\[%\]|\bin %|\(percent\))$/i.test(label);

export const isCloseLabel = (label: string): boolean => isAdjustedClose(label) || isClose(label);
export const isPriceLabel = (label: string): boolean =>
  isCloseLabel(label) || isValue(label) || isReturnLabel(label);

export const isHighLabel = matcher(
  /^(?:high|(?:tages)?hoch|(?:plus)?haut|m[aá]x(?:im[oa])?|massimo|hoog|najwy[zż]szy|макс\p{L}*)$|最高|高値|고가/u,
);
export const isLowLabel = matcher(
  /^(?:low|(?:tages)?tief|(?:plus)?bas|m[ií]n(?:im[oa])?|laag|najni[zż]szy|мин\p{L}*)$|最低|安値|저가/u,
);
export const isVolumeLabel = matcher(/^(?:[vw]olum(?:en?|i)|volym|umsatz|объ[её]м)$|成交量|出来高|거래량/u);

/** Fields that stand beside a price. Some of these are tickers too. */
export const isQuoteLabel = matcher(/^(?:bid|ask|change|chg|marketcap|sharesoutstanding)$/);

export const isTicker = (label: string): boolean => /^\^?[A-Z\d]{1,6}(?:[-.=][A-Z]{1,4})?$/.test(label);

/** A ticker, alone or with its market as Bloomberg writes it. */
export const isSecurity = (label: string): boolean =>
  isTicker(label) || / (?:Equity|Index|Curncy|Comdty|Govt|Corp)$/i.test(label);

export const LONGEST_LABEL = 200;
const FIELD = `adj(?:usted)?[ _.]?close|adjusted|close|open|high|low|volume|dividends|stock splits|capital gains|returns?`;
const FIELD_FIRST = new RegExp(
  String.raw`^\(?'?(?<field>${FIELD})(?:', '|[ _.:-]+)(?<asset>.+?)(?:'\))?$`,
  "i",
);
const FIELD_LAST = new RegExp(
  String.raw`^\(?'?(?<asset>.+?)(?:', '|[ _.:-]+)(?<field>${FIELD})(?:'\))?$`,
  "i",
);

export interface Label {
  field: string;
  asset: string;
}

/** Parts a label such as `Close_AAPL`, `7203.Close` or `('Close', 'AAPL')`. In `4. close` and `Close.1` the number only counts. */
export function splitLabel(label: string): Label | undefined {
  // The patterns take quadratic time on a long run of blanks.
  if (label.length > LONGEST_LABEL) return undefined;
  const parts = (FIELD_FIRST.exec(label) ?? FIELD_LAST.exec(label))?.groups as Label | undefined;
  const asset = parts?.asset.replace(/^\((.+)\)$/, "$1") ?? "";
  return parts && !/^\d\d?[a-z]?$/.test(asset) ? { field: parts.field, asset } : undefined;
}

/** The position of the label that the user named: as spelt, or else in any letter case. */
export function findLabel(labels: readonly string[], wanted: string): number {
  const exact = labels.indexOf(wanted);
  return exact >= 0
    ? exact
    : labels.findIndex((label) => label.toLowerCase() === wanted.trim().toLowerCase());
}

/** Takes off the apostrophe with which `writeCsv` and spreadsheets keep a name from running as a formula. */
export const readName = (cell: string): string =>
  cell
    .trim()
    .normalize()
    .replace(/^'(?=[=+\-@])/, "");

/** A column that says how shares are held, as `Cash`, `Margin` or `Short`. */
export const isTypeLabel = matcher(/^(?:account|position|holding)?type$/);

/** A column that answers whether a position is short. */
export const isShortLabel = matcher(/^(?:is|sold)?short(?:sale|position|flag|ind(?:icator)?)?$/);
export const YES: RegExp = /^(?:y(?:es)?|true|x|1|short)$/i;
export const NO: RegExp = /^(?:no?|false|0|long)$/i;

export const isNoName = (cell: string): boolean => /^(?:[-–—]*|n\/a)$/i.test(cell);

export const isTotalName = (cell: string): boolean =>
  /^(?:\S+ )?(?:sub-?)?totals?:?$|^(?:sub-?)?totals? |^(?:sum|summe|gesamt|totaal|totale|合[计計]):?$/i.test(
    cell,
  );
