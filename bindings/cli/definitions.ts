/** The commands and their flags. A command's own modules load only when it runs. */
import type { Option } from "commander";
import { TERM_NAMES } from "../problem/terms.ts";
import { STRATEGY_NAMES } from "../strategies/table.ts";
import * as shared from "./flags.ts";
import { type Flags, RATE_UNITS } from "./flags.ts";
import { listable } from "./lists.ts";
import { flag } from "./option.ts";
import * as policy from "./policy-flags.ts";
import { termFlags } from "./term-flags.ts";
import * as values from "./values.ts";

interface Definition {
  summary: string;
  files?: [usage: string, description: string];
  /** By their heading in the help. A shared flag keeps one heading in all commands. */
  flags: Record<string, Option[]>;
  examples: string[];
  load(): Promise<{ run(flags: Flags, files: string[]): void | Promise<void> }>;
}

const TARGET: NonNullable<Definition["files"]> = [
  "<target...>",
  "CSV or .xlsx files of prices, joined by date; .gz works, and - is standard input",
];
const STRATEGIES = `${STRATEGY_NAMES.join(", ")}, or a network such as lstm-nn-sc-iv`;
const strategyFlag = (description: string): Option =>
  flag("--strategy <name>", `${STRATEGIES}. ${description}`, values.listOf(values.word));
const windowFlag = (description: string): Option => flag("--window <rows>", description, values.whole(2));

const CASH = flag("--cash <sum>", "to invest, in whole shares at the last prices", values.amount);
const HOLDINGS = flag(
  "--holdings <file>",
  "shares held now, which set --current: a broker's export, or a CSV file with asset,shares",
).conflicts("current");
const COST = flag(
  "--cost <rate|file>",
  "paid on the value of each trade, such as 0.1% or 10bp. A mandate's impact and fees are paid too",
  values.costOrFile,
);

/** A backtest or study passes its own drifted weights. */
const RUNNING_TERMS = termFlags(TERM_NAMES.filter((name) => name !== "current"));

export const COMMANDS: Record<string, Definition> = {
  demo: {
    summary: "show transfer learning at work on simulated markets",
    flags: {
      Simulation: [
        flag("--rows <n>", "of each market; default 2000", values.whole(35, 1e6)),
        flag("--seed <n>", "default 1", values.whole(0)),
      ],
      Output: shared.FORMATS,
    },
    examples: ["demo", "demo --rows 300 --seed 7"],
    load: () => import("./commands/demo.ts"),
  },
  optimize: {
    summary: "choose today's portfolio",
    files: TARGET,
    flags: {
      Strategy: [
        strategyFlag("Default: transfer if there are sources, else max-sharpe"),
        ...shared.SOURCES,
        shared.RISK_FREE,
        windowFlag("fit on the last rows only"),
        ...shared.FITTING,
      ],
      "Factor model": shared.FACTORS,
      "Black-Litterman": [
        flag(
          "--market-weights <file>",
          "expect the returns that they imply: a CSV file of weights or market values by asset",
        ).conflicts("expectedReturns"),
        flag(
          "--views <file>",
          "a CSV file with view,return,confidence, such as A - B,2%,80%; returns are yearly. With --risk: view,return,min,max",
        ),
        flag(
          "--market-risk-aversion <x>",
          "the market's excess mean over its variance; default 2.5",
          values.positive,
        ),
        flag("--tau <x>", "the uncertainty of the implied returns; default 0.05", values.positive),
      ],
      Mandate: termFlags(TERM_NAMES),
      Orders: [
        CASH,
        HOLDINGS,
        flag("--min-trade <sum>", "make no trade of less value", values.positive),
        flag(
          "--lot-size <shares|file>",
          "such as 100 or 0.001, or a CSV file with asset,lot",
          values.positiveOrFile,
        ),
      ],
      Networks: [
        ...shared.NETWORK,
        flag("--save-network <file.json>", "keep the trained network"),
        flag("--load-network <file>", "use a saved one").conflicts(["strategy", "saveNetwork", "window"]),
      ],
      Reading: shared.READING,
      Output: [
        flag("--frontier <points>", "also trace the efficient frontier", values.whole(2, 10_000)),
        ...shared.FORMATS,
        shared.REPORT,
      ],
    },
    examples: [
      "optimize prices.csv --max-weight 40% --risk-free 3%",
      "optimize hong-kong.csv --source shanghai.csv",
      "optimize prices.csv --groups sectors.csv --group-max 30% --group-max Energy=10%",
      "optimize AAPL.csv MSFT.csv KO.csv --strategy min-variance --cash 10000",
    ],
    load: () => import("./commands/optimize.ts"),
  },
  rebalance: {
    summary: "choose an account's orders, with whole shares, fees and tax, and prove them",
    files: ["<prices...>", TARGET[1]],
    flags: {
      Account: [
        flag(
          "--holdings <file>",
          "lots and cash: a broker's export, or a CSV file with asset,shares,cost,date",
        ),
        flag(
          "--cash <sum>",
          "a deposit beside the file's own cash; negative for a withdrawal",
          values.amount,
        ),
        flag("--date <day>", "of the trades; default that of the last prices", values.date),
        flag("--by-account", "rebalance each account of the holdings by itself"),
      ],
      Trading: policy.TRADING,
      Tax: policy.TAX,
      Estimates: [windowFlag("fit on the last rows only"), ...shared.estimating("ledoit-wolf")],
      "Factor model": shared.FACTORS,
      Mandate: policy.MANDATE,
      Running: [
        flag("--workers <n>", "threads for --by-account; default one a core", values.whole(0)),
        flag("--queue <url>", "in their place, the workers of a Redis server: redis://host:port"),
      ],
      Reading: shared.READING,
      Output: [
        flag("--by-lot", "list each lot that is sold, in the tables or in CSV"),
        flag("--explain", "show what one more and one less of each trade would change"),
        ...shared.FORMATS,
        shared.REPORT,
      ],
    },
    examples: [
      "rebalance prices.csv --holdings broker.csv --benchmark index.csv --min-trade 25",
      "rebalance prices.csv --holdings lots.csv --benchmark index.csv --short-rate 40.8% --long-rate 23.8%",
      "rebalance prices.csv --holdings clients.csv --benchmark index.csv --by-account --format csv",
    ],
    load: () => import("./commands/rebalance.ts"),
  },
  analyze: {
    summary: "judge a portfolio that you hold: its risks, and where they come from",
    files: TARGET,
    flags: {
      Portfolio: [
        flag("--weights <file>", "a CSV file with asset,weight; the rest is cash").conflicts([
          "holdings",
          "cash",
        ]),
        flag("--holdings <file>", "in its place, a CSV file with asset,shares"),
        flag("--cash <sum>", "held beside those shares", values.amount),
      ],
      Estimates: [shared.RISK_FREE, windowFlag("use the last rows only"), ...shared.ESTIMATING, shared.LEVEL],
      "Factor model": shared.FACTORS,
      Mandate: termFlags(["groups", "exposures", "benchmark", "expectedReturns"]).filter(
        ({ long }) => !/-(min|max|active|price)$/.test(long ?? ""),
      ),
      Reading: shared.READING,
      Output: [...shared.FORMATS, shared.REPORT],
    },
    examples: [
      "analyze prices.csv --weights mine.csv --groups sectors.csv",
      "analyze prices.csv --holdings broker.csv --benchmark index.csv --level 99%",
    ],
    load: () => import("./commands/analyze.ts"),
  },
  backtest: {
    summary: "score strategies out of sample, beside 1/N; lists in their flags make a grid of settings",
    files: TARGET,
    flags: {
      Trading: [
        flag("--periods <n>", "how many of the last rows to score", values.whole(2)).makeOptionMandatory(),
        listable(windowFlag("fit on a rolling window; by default it expands")),
        listable(
          flag(
            "--rebalance <when>",
            "week, month, quarter, year or a number of rows; default 1",
            values.rebalancing,
          ),
        ),
        flag(
          "--band <weight>",
          "skip a rebalance unless some weight is further off than this, such as 2%",
          values.fraction,
        ),
        flag("--universe <file>", "the assets that may be held at each date: a CSV file with date,asset"),
        COST,
        flag("--capital <sum>", "the money at the start, also for --volumes", values.positive),
        flag("--flows <file>", "deposits and withdrawals: a CSV file with date,amount"),
        flag("--lag <rows>", "between a decision and its trades; default 0", values.whole(0)),
      ],
      Strategy: [
        strategyFlag(
          "Also rebalance. Repeat for more. Default: transfer and its baselines with sources, else max-sharpe",
        ),
        ...shared.SOURCES,
        flag("--same-day-sources", "let a decision see its own day's sources; leaks if they close later"),
        shared.RISK_FREE,
        flag("--risk-free-file <file>", "a CSV file of rates by date").conflicts("riskFree"),
        flag("--risk-free-unit <unit>", "how that file quotes them", RATE_UNITS),
        flag("--risk-free-column <name>", "default: its only column, or RF"),
        ...shared.FITTING.map(listable),
      ],
      "Factor model": shared.FACTORS,
      Mandate: RUNNING_TERMS.filter(({ long }) => long !== "--capital").map(listable),
      "The strategy rebalance, which trades shares from a price of 100": policy.IN_BACKTEST.map(listable),
      Networks: [
        ...shared.NETWORK,
        flag("--retrain-every <rows>", "from one training to the next; default 63", values.whole(1)),
      ].map(listable),
      Running: [flag("--workers <n>", "threads; default one a core for a grid", values.whole(0))],
      Reading: shared.READING,
      Output: [
        ...shared.FORMATS,
        shared.REPORT,
        flag("--save-weights <file>", "write the weights held in each period as CSV"),
      ],
    },
    examples: [
      "backtest hong-kong.csv --source shanghai.csv --periods 117",
      "backtest prices.csv --strategy min-variance,hrp --periods 500 --rebalance month --cost 10bp",
      "backtest prices.csv --strategy min-variance --periods 500 --window 60,250 --estimator sample,nonlinear",
    ],
    load: () => import("./commands/backtest.ts"),
  },
  check: {
    summary: "compare the WebAssembly core with the plain reference on your data",
    files: TARGET,
    flags: {
      Strategy: [
        ...shared.SOURCES,
        shared.RISK_FREE,
        ...shared.VALIDATION,
        windowFlag("fit on the last rows only"),
        flag("--periods <n>", "of the backtest; default 5", values.whole(2)),
      ],
      Certificates: [
        flag(
          "--strategy <name>",
          "an optimizer whose answer to verify; default max-sharpe. Repeat for more",
          values.listOf(values.word),
        ),
        ...shared.OPTIMIZING,
        shared.RISK_BUDGETS,
        CASH,
        HOLDINGS,
      ],
      Mandate: termFlags(TERM_NAMES),
      Reading: shared.READING,
      Output: shared.FORMATS,
    },
    examples: [
      "check hong-kong.csv --source shanghai.csv",
      "check prices.csv --holdings broker.csv --max-turnover 20%",
    ],
    load: () => import("./commands/check.ts"),
  },
  study: {
    summary: "test strategies against 1/N on many random portfolios and splits of time",
    files: [
      "<universe...>",
      "CSV files of daily, weekly or monthly prices, which may have listings and delistings",
    ],
    flags: {
      Design: [
        flag("--sizes <list>", "assets in a portfolio; default 5,10,20", values.listOf(values.whole(2))),
        flag("--portfolios <n>", "of each size; default 100", values.whole(1)),
        flag("--blocks <n>", "of time, an even number; default 4", values.whole(2)),
        windowFlag("rows behind each month's weights; default 50 days, and 504 for transfer"),
        COST,
        flag("--source-count <n>", "random portfolios that serve as sources; default 5", values.whole(1)),
      ],
      Running: [
        flag("--workers <n>", "threads; default one a core", values.whole(0)),
        flag("--out <folder>", "record finished jobs there, so that the same command resumes"),
        flag("--queue <url>", "run the jobs on the workers of a Redis server: redis://host:port"),
      ],
      Strategy: [strategyFlag("Repeat for more. Default: six classical ones"), ...shared.FITTING],
      "Factor model": shared.FACTORS,
      // Each split of a study has other rows before it, so no one impact would be free of hindsight.
      Mandate: RUNNING_TERMS.filter(({ long }) => long !== "--volumes" && long !== "--capital"),
      Networks: shared.NETWORK,
      Reading: shared.READING,
      Output: [...shared.FORMATS, shared.REPORT],
    },
    examples: [
      "study universe.csv --sizes 5,10 --portfolios 50",
      "study universe.csv --strategy lstm-nn-sc-iv --out results --report study.html",
    ],
    load: () => import("./commands/study.ts"),
  },
  worker: {
    summary: "compute the studies and the accounts that run on a queue",
    flags: {
      Running: [
        flag("--queue <url>", "the Redis server: redis://[:password@]host[:port]").makeOptionMandatory(),
        flag("--workers <n>", "threads; default one a core", values.whole(1)),
      ],
    },
    examples: ["worker --queue redis://10.0.0.5:6379"],
    load: () => import("./commands/worker.ts"),
  },
};
