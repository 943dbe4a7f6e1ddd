/** The roles that a column of records can fill, the labels that say so, and the units that labels state. */
import { isCurrency } from "./currencies.ts";
import { CURRENCY_LABEL, LONGEST_LABEL, lettersOf } from "./labels.ts";

export type Unit = "count" | "money" | "fraction";

export interface Label {
  text: string;
  /** Its letters without the unit: all of them, and those outside brackets. `%` leads a further form of a percentage. */
  forms: string[];
  unit?: Unit;
  /** What a bare number under it is multiplied by, as a power of ten. */
  power: number;
  currency?: string;
}

export interface Role {
  /** Patterns for the forms of a label, the surest first. A role's own name comes before them all. */
  labels: RegExp[];
  /** `number` is one in any unit. */
  holds: Unit | "number" | "text";
  /** A short side turns it negative. */
  isSigned?: boolean;
}

const UNIT_WORDS: [RegExp, number, Unit?][] = [
  [/^(?:%|percent(?:age)?|pct|pro[cz]ent|pourcent(?:age)?|porcentaje)$/i, -2, "fraction"],
  [/^(?:‰|p(?:er|ro)mille)$/i, -3, "fraction"],
  [/^(?:bps?|‱)$/i, -4, "fraction"],
  [/^(?:000s?|thousands?)$/i, 3],
  [/^(?:mn|millions?)$/i, 6],
  [/^(?:dollars?|euros?)$/i, 0, "money"],
  [/^cents$/i, -2, "money"],
];

export function readLabel(text: string): Label {
  const label: Label = { text, forms: [], power: 0 };
  if (text.length > LONGEST_LABEL) return label;
  const bare = text
    .normalize("NFKC")
    .replace(/basis ?points?/i, "bp")
    .replace(/\bper (?=(?:cent|mille)\b)/i, "per")
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .replace(/(?:\b(?:in|e[nm]) )?((?<!\d,?)000s?|\p{L}+|[%‰‱\p{Sc}])/giu, (whole, word: string) => {
      const currency = [word, word.toUpperCase()].find(isCurrency);
      const [, power, unit] = currency
        ? [word, 0, "money" as const]
        : (UNIT_WORDS.find(([is]) => is.test(word)) ?? []);
      if (power === undefined) return whole;
      label.power ||= power;
      label.unit ??= unit;
      label.currency ??= currency;
      return " ";
    });
  label.forms = [bare, bare.replace(/[([].*/, "")].map(lettersOf);
  if (label.unit === "fraction") label.forms.push(`%${label.forms[1]}`);
  return label;
}

const SHARES =
  /^(?:(?:no|number)?of|total|current|net)?(?:shares|quantity|qty|units)(?:held|owned|par(?:value)?)?$/;
const VALUE =
  /^(?:market|mkt|current|total|position|ending)?(?:val(?:ue)?|waarde|wert|valeur|valore?)(?:asof.*)?$|^marketcap/;

const ROLES: Record<string, Role> = {
  name: {
    holds: "text",
    labels: [
      /^(?!underlying|fund|etf).*(?:tickers?|symbols?)(?:cusip|isin)?$|^(?:tic|ric|(?:stock|ts)?code)$|代[码碼]|コード|코드/,
      /(?:isin|cusip)$|^(?:sedol|permno|gvkey|wkn|(?:security)?identifier|(?:fund|etf)(?:ticker|symbol))$/,
      /^(?:asset|stock|security|(?:financial)?instrument|fund|company|holding|investment|product|id|view)s?(?:name)?$|^names?$/,
      /^(?:security)?description$/,
    ],
  },
  description: {
    holds: "text",
    labels: [
      /^(?:security)?description$|^(?:security|investment|fund|holding)?name$|^(?:product|holdings?)$/,
    ],
  },
  group: { holds: "text", labels: [/^(?:group|(?:gics)?sector)s?$/] },
  shares: {
    holds: "count",
    isSigned: true,
    labels: [new RegExp(`${SHARES.source}|^(?:position|pos)$`)],
  },
  side: {
    holds: "text",
    labels: [
      /^(?:position)?side$|^(?:longshort|ls|buysell|bs|direction)(?:ind(?:icator)?|flag|code)?$/,
      /^(?:action|transactiontype)$/,
    ],
  },
  weight: {
    holds: "fraction",
    isSigned: true,
    labels: [
      /^weight(?:s|ing)?$/,
      /^(?:portfolio|index|fund|target|benchmark|market)?(?:weight(?:ing)?|allocation)$/,
      /^%(?:of)?(?:acct|account|funds?|etf|index|portfolio|(?:total|net|totalnet)?assets|nav|total|holdings?|marketvalue)$/,
    ],
  },
  value: { holds: "money", isSigned: true, labels: [VALUE] },
  price: {
    holds: "money",
    labels: [/^(?:last|share|close|closing|current|market|mark)?price$|^(?:last|close|closing)$/],
  },
  unitCost: {
    holds: "money",
    labels: [
      /^(?:cost(?:basis)?(?:per)?(?:share|unit)|(?:unit|share)cost|(?:average|avg)(?:cost|price)(?:basis|pershare)?)$/,
      /^(?:cost|purchase|buy|entry)price$|^pricepaid$/,
    ],
  },
  totalCost: {
    holds: "money",
    labels: [/^(?:totalcost(?:basis)?|cost(?:basis)?(?:total|money)|(?:cost)?basis|book(?:cost|value))$/],
  },
  date: {
    holds: "text",
    labels: [
      /^(?:date)?(?:acquired|purchased|bought|opened)(?:date|on)?$|^(?:acquisition|purchase|buy|open|trade|lot)date(?:time)?$/,
      /^open$/,
    ],
  },
  lotId: { holds: "text", labels: [/^(?:tax)?lot(?:id|number|no)$/] },
  sold: {
    holds: "text",
    labels: [/^(?:date(?:sold|closed|ofsale)|(?:sale|sold|sell|closed?|disposal)date)$/],
  },
  traded: {
    holds: "text",
    labels: [/^tradedate$/, /^(?:run|transaction|activity|execution)date$|^datetime$/],
  },
  action: { holds: "text", labels: [/^(?:side|buysell|bs|activity|trans(?:action)?(?:type|code)?)$/] },
  gain: {
    holds: "money",
    labels: [/^(?:total|net)?(?:reali[sz]ed)?(?:gains?(?:or)?(?:loss(?:es)?)?|pn?l|profit(?:or)?(?:loss)?)$/],
  },
  proceeds: { holds: "money", labels: [/^(?:total|net|sales?)?proceeds$/] },
  asOf: { holds: "text", labels: [/^(?:asof|(?:asof|report|statement|snapshot|valuation)date)$/] },
  account: { holds: "text", labels: [/^(?:client)?(?:account|acct)(?:number|no|id)?$/, /^accountname$/] },
  currency: { holds: "text", labels: [CURRENCY_LABEL] },
  min: { holds: "fraction", labels: [/^(?:min(?:imum)?|lower|floor)(?:weight|bound|limit)?$/] },
  max: { holds: "fraction", labels: [/^(?:max(?:imum)?|upper|cap)(?:weight|bound|limit)?$/] },
  cost: { holds: "fraction", labels: [/^costs?$/] },
  return: { holds: "fraction", labels: [/^(?:expected|yearly|annual)*returns?$/] },
  uncertainty: { holds: "fraction", labels: [/^(?:mean|return)?uncertaint(?:y|ies)$/] },
  volume: {
    holds: "money",
    labels: [/^(?:average|avg|mean|median|daily)*(?:volumes?|valuetraded|tradedvalue|turnover)$|^adt?v$/],
  },
  confidence: { holds: "fraction", labels: [] },
  budget: { holds: "fraction", labels: [/^(?:risk)?budgets?$/] },
  lot: { holds: "count", labels: [/^(?:round|board)?lots?(?:size)?$/] },
};

/** Any other name, such as that of a column of loadings, is a role that only its own label fills. */
export const roleNamed = (name: string): Role =>
  Object.hasOwn(ROLES, name) ? ROLES[name] : { holds: "number", labels: [] };

/** How surely a label names a role: 0 is the surest, and Infinity not at all. */
export function rankOf({ forms }: Label, { labels }: Role): number {
  const rank = labels.findIndex((pattern) => forms.some((form) => pattern.test(form)));
  return rank < 0 ? Infinity : rank;
}

const OTHER_LABELS = /^(?:date|amount|type|status)$/;

/** Whether a cell is a word that heads columns. */
export const isKnownLabel = (label: Label): boolean =>
  OTHER_LABELS.test(label.forms[0]) || Object.values(ROLES).some((role) => rankOf(label, role) < Infinity);

const MONEY_WORDS =
  /^(?:mv|total|sum|nav)$|val(?:ue|eur|or)|amount|price|cost|basis|balance|worth|exposure|notional|invested|gain|marketcap|waarde|wert|be[dt]rag|montant|import[eo]|koers|kurs|市值|金[额額]|評価額/;
const FRACTION_WORDS = /^share$|weight|allocation|gewicht|weging|poids|peso|[权比]重|比率/;
/** Over fractions, a plain `Value` or `Amount` says no more than "number". */
const SURE_MONEY_WORDS = /^(?:market|mkt|current|total)(?:val|cap)|price$/;

/** The unit that a label's words suggest, where it is taken for a role that they do not name. */
export function impliedUnit({ forms: [words = ""] }: Label, { holds }: Role): Unit | undefined {
  if (FRACTION_WORDS.test(words)) return "fraction";
  if (SHARES.test(words)) return "count";
  return (holds === "fraction" ? SURE_MONEY_WORDS : MONEY_WORDS).test(words) ? "money" : undefined;
}

const COUNT_WORDS =
  /^(?:|n|no|nr|num(?:ber)?|count|holdings?|held|own(?:ed)?|stocks?|aantal|anzahl|antal|stk|menge|nominal)$|shares|quantit|qty|units|st[uü]e?c?k|cantidad|quantidade|acciones|azioni|actions|aktien|数|수량/;

/** Money has too many names to list, so a lone column is one of shares only if its label may mean a count. */
export const mayBeCount = ({ forms: [words = ""] }: Label): boolean => COUNT_WORDS.test(words);

const EVENT_LABELS =
  /^(?:action|activity|buysell|proceeds|netamount|orderid|datetime|datesold|(?:trans(?:action)?|activity)(?:type|code|date)|(?:settle(?:ment)?|ex|pay|value|sale|sold|closed)date)$/;

/** Whether a label belongs to a list of trades or payments, whose shares are no positions. */
export const isEventLabel = ({ forms: [words = ""] }: Label): boolean => EVENT_LABELS.test(words);
