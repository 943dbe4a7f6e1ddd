/** The flags of a mandate's terms, made from their definitions. `terms.ts` reads what they are given. */
import type { Option } from "commander";
import type { FlagKind } from "../problem/definition.ts";
import { TERMS, type TermName } from "../problem/terms.ts";
import { flag } from "./option.ts";
import { flagOf } from "./terminal.ts";
import * as values from "./values.ts";

/** Each term's own flag, as its kind parses it, and the flags that go with some kinds. */
export type TermFlags = { [Name in TermName]?: unknown } & {
  minWeight?: number;
  maxWeight?: number;
  groupColumn?: string[];
  groupMin?: values.NamedLimit[];
  groupMax?: values.NamedLimit[];
  exposureMin?: values.NamedLimit[];
  exposureMax?: values.NamedLimit[];
  groupActive?: boolean;
  exposureActive?: boolean;
  groupPrice?: values.NamedLimit[];
  exposurePrice?: values.NamedLimit[];
  riskPrice?: values.NamedLimit[];
  volumes?: string;
  capital?: number;
};

type Make = (long: string, help: string) => Option[];

const taking =
  (value: string, parse?: (text: string) => unknown): Make =>
  (long, help) => [flag(`${long} <${value}>`, help, parse)];

const files = (long: string, help: string): Option =>
  flag(`${long} <file>`, `${help}; repeat for more`, values.repeated(String));

const namedLimits = values.repeated(values.namedLimit);

const SOFTENS = "lets those limits give way, at this yearly return for each unit of excess";

const variations = (family: string): Option[] => [
  flag(`--${family}-active`, "count those limits from the benchmark's level"),
  flag(`--${family}-price <[name=]x>`, SOFTENS, namedLimits),
];

const FLAGS: Record<FlagKind, Make> = {
  count: taking("n", values.whole(1)),
  number: taking("x", values.positive),
  share: taking("x", values.rate),
  weight: taking("weight", values.weight),
  range: taking("[low,]high", values.range),
  "yearly-mean": taking("rate", values.rate),
  "yearly-volatility": taking("rate", values.rate),
  weights: taking("file"),
  costs: taking("rate|file", values.costOrFile),
  "yearly-costs": taking("rate|file", values.rateOrFile),
  "yearly-uncertainties": taking("rate|file", values.rateOrFile),
  impact: (long, help) => [
    flag(`${long} <x|file>`, help, values.costOrFile),
    flag(
      "--volumes <file>",
      "derive that impact from the value traded in a row's period: a CSV file with asset,volume",
    ).conflicts("impact"),
    flag(
      "--capital <sum>",
      "the portfolio's worth, for --volumes; default that of the account",
      values.positive,
    ),
  ],
  sides: taking("[low,]high|file", values.sidesOrFile),
  "risk-limits": (long, help) => [
    flag(`${long} <risk=x>`, `${help}; repeat for more`, namedLimits),
    flag("--risk-price <[risk=]x>", SOFTENS, namedLimits),
  ],
  prices: (long, help) => [flag(`${long} <limit=x>`, `${help}; repeat for more`, namedLimits)],
  "term-names": (long, help) => [flag(`${long} <list>`, help, values.listOf(values.optionName))],
  "yearly-means": taking("file"),
  benchmark: taking("file"),
  bounds: (long, help) => [
    flag("--min-weight <weight>", "of every asset; negative allows short sales", values.share),
    flag("--max-weight <weight>", "of every asset, such as 0.4 or 40%", values.share),
    files(long, help),
  ],
  groups: (long, help) => [
    files(long, help),
    flag(
      "--group-column <name>",
      "a column of those files that holds groups; repeat for more",
      values.repeated(String),
    ),
    flag("--group-min <[name=]weight>", "of every group, or of one", namedLimits),
    flag("--group-max <[name=]weight>", "likewise; repeat for more", namedLimits),
    ...variations("group"),
  ],
  exposures: (long, help) => [
    files(long, help),
    flag(
      "--exposure-min <[name=]x>",
      "of every column of loadings, or of one, such as beta=0.9",
      namedLimits,
    ),
    flag("--exposure-max <[name=]x>", "likewise; repeat for more", namedLimits),
    ...variations("exposure"),
  ],
};

const optionsOf = (name: TermName): Option[] =>
  FLAGS[TERMS[name].flag.kind](flagOf(name), TERMS[name].flag.help);

export const termFlags = (names: readonly TermName[]): Option[] => names.flatMap(optionsOf);

/** The keys under which commander stores a term's flags. */
export const flagKeysOf = (name: TermName): (keyof TermFlags)[] =>
  optionsOf(name).map((option) => option.attributeName() as keyof TermFlags);

/** The paths among what the terms' flags were given. */
export const termFiles = (flags: TermFlags): string[] =>
  (Object.keys(TERMS) as TermName[])
    .flatMap((name) => (name === "relax" ? [] : flags[name]))
    .concat(flags.volumes)
    .filter((given) => typeof given === "string");
