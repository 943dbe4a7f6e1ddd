/** What `folds` and `objective: "variance"` gain and lose against the paper's method, on random portfolios of stocks. */
import { readFileSync } from "node:fs";
import { allocate, backtest, CrossfolioError, metrics, type StrategySpec, type Table } from "crossfolio";
import { readGroups } from "crossfolio/csv";
import type { Figure } from "crossfolio/report";
import { Random } from "../bindings/data/random.ts";
import { DATE_OPTIONS, loadReturns } from "./shared/files.ts";
import { runScript } from "./shared/script.ts";
import { differences, fixed, mean, standardError, withError } from "./shared/statistics.ts";

const SCORED_DAYS = 63;
const FOLDS = { assets: 5, sources: 5, rows: 500, averaged: [3, 5, 8, 12, 20], alone: [2, 3, 8, 12, 20] };
const SHORT = { sources: 3, sourceRows: 504 };

/** Draws undated excerpts of the universe. */
class Sampler {
  readonly #universe: Table;
  readonly #random: Random;

  constructor(universe: Table, seed: number) {
    this.#universe = universe;
    this.#random = new Random(seed);
  }

  /** A row with at least `rows` before it. */
  end(rows: number): number {
    const { values, assets } = this.#universe;
    const spare = values.length / assets.length - rows;
    if (spare < 0) throw new CrossfolioError("too-short", `the prices need at least ${rows} returns`);
    return rows + this.#random.below(spare + 1);
  }

  /** A column that is not taken yet, from the first of `pools` that has one, and else from all. */
  take(taken: Set<number>, ...pools: (readonly number[])[]): number {
    const free = [...pools, [...this.#universe.assets.keys()]]
      .map((pool) => pool.filter((column) => !taken.has(column)))
      .find(({ length }) => length > 0);
    if (!free) throw new CrossfolioError("too-few-assets", `the prices need more than ${taken.size} stocks`);
    const column = free[this.#random.below(free.length)];
    taken.add(column);
    return column;
  }

  rows(columns: readonly number[], end: number, count: number): number[][] {
    const { values, assets } = this.#universe;
    return Array.from({ length: count }, (_, row) =>
      columns.map((column) => values[(end - count + row) * assets.length + column]),
    );
  }
}

function foldsFigure(sampler: Sampler, draws: number): Figure {
  const strategies: Record<string, StrategySpec> = {
    "transfer (5 folds)": { kind: "transfer" },
    ...Object.fromEntries(FOLDS.alone.map((folds) => [`folds: ${folds}`, { kind: "transfer", folds }])),
    [`folds: [${FOLDS.averaged.join(", ")}]`]: { kind: "transfer", folds: FOLDS.averaged },
    "max-sharpe": { kind: "max-sharpe" },
    "1/N": { kind: "equal" },
  };
  const runs = Array.from({ length: draws }, () => {
    const end = sampler.end(FOLDS.rows + SCORED_DAYS);
    const taken = new Set<number>();
    const [target, ...sources] = Array.from({ length: 1 + FOLDS.sources }, () => {
      const columns = Array.from({ length: FOLDS.assets }, () => sampler.take(taken));
      return sampler.rows(columns, end, FOLDS.rows + SCORED_DAYS);
    });
    return Object.values(strategies).map((strategy) => {
      const { metrics: own, turnover } = backtest(target, { strategy, sources, periods: SCORED_DAYS });
      return { sharpe: own.sharpe * Math.sqrt(252), turnover };
    });
  });
  const sharpes = Object.keys(strategies).map((_, at) => runs.map((run) => run[at].sharpe));
  const names = Object.keys(strategies);
  return {
    title: `Folds: the yearly Sharpe ratio over ${SCORED_DAYS} days, in ${draws} draws`,
    caption: "Standard errors are in brackets, and take the draws as independent. Trades are free.",
    xLabel: "Lead over 5 folds",
    boxes: names.slice(1).map((name, at) => ({ name, samples: differences(sharpes[at + 1], sharpes[0]) })),
    table: {
      columns: ["Strategy", "Sharpe ratio", "Lead over 5 folds", "Lead over 1/N", "Turnover a day"],
      rows: names.map((name, at) => [
        name,
        fixed(mean(sharpes[at])),
        at === 0 ? "" : withError(differences(sharpes[at], sharpes[0]), 3),
        at === names.length - 1 ? "" : withError(differences(sharpes[at], sharpes[names.length - 1]), 3),
        `${fixed(100 * mean(runs.map((run) => run[at].turnover)), 1)}%`,
      ]),
    },
  };
}

const RIVALS: Record<string, StrategySpec> = {
  "the paper's method": { kind: "transfer" },
  "min-variance": { kind: "min-variance" },
  "Ledoit-Wolf": { kind: "min-variance", estimator: "ledoit-wolf" },
  "1/N": { kind: "equal" },
};

/** The volatility under the variance objective and under each rival, or nothing if one has no finite optimum. */
function volatilities(sampler: Sampler, peersOf: number[][][], size: number, rows: number): number[][] {
  const end = sampler.end(SHORT.sourceRows + SCORED_DAYS);
  const taken = new Set<number>();
  const columns = Array.from({ length: size }, () => sampler.take(taken));
  const sources = Array.from({ length: SHORT.sources }, () => {
    const barred = new Set(taken);
    const standIns = columns.map((column) => sampler.take(barred, ...peersOf[column]));
    return sampler.rows(standIns, end - SCORED_DAYS, SHORT.sourceRows);
  });
  const [past, future] = [
    sampler.rows(columns, end - SCORED_DAYS, rows),
    sampler.rows(columns, end, SCORED_DAYS),
  ];
  const volatilityOf = (strategy: StrategySpec): number => {
    const { weights } = allocate(past, { strategy, sources });
    return metrics(future.map((day) => day.reduce((sum, own, i) => sum + own * weights[i], 0))).volatility;
  };
  try {
    return [
      [{ kind: "transfer", objective: "variance" } as const, ...Object.values(RIVALS)].map(volatilityOf),
    ];
  } catch (error) {
    if (error instanceof CrossfolioError && error.code === "unbounded") return [];
    throw error;
  }
}

function changeOf(runs: readonly number[][], rival: number): string {
  const logs = runs.map((run) => Math.log(run[0] / run[rival + 1]));
  const change = 100 * Math.expm1(mean(logs));
  return `${change > 0 ? "+" : ""}${fixed(change, 1)}% (${fixed(100 * standardError(logs), 1)})`;
}

await runScript({
  title: "Transfer beyond the paper",
  files: ["PRICES", "SECTORS"],
  options: {
    ...DATE_OPTIONS,
    draws: ["800", "portfolios for the folds"],
    "short-draws": ["300", "portfolios for each row of the variance objective"],
    columns: ["", "of SECTORS, the narrowest first, within which stand-ins are drawn"],
    sizes: ["10,25,50", "assets of its targets"],
    rows: ["30,60,120", "and their rows"],
  },
  *run(input) {
    const universe = loadReturns(input, input.files[0], { missing: "drop-assets" });
    const text = readFileSync(input.files[1], "utf8");
    const peersOf: number[][][] = universe.assets.map(() => []);
    for (const column of input.text("columns")?.split(",") ?? [undefined]) {
      for (const { assets } of readGroups(text, { column }).groups) {
        const members = assets
          .map((asset) => universe.assets.indexOf(String(asset)))
          .filter((own) => own >= 0);
        for (const member of members) peersOf[member].push(members);
      }
    }
    const sampler = (): Sampler => new Sampler(universe, input.integer("seed", 0));
    yield foldsFigure(sampler(), input.integer("draws", 2));

    const [short, draws] = [sampler(), input.integer("short-draws", 2)];
    const rows = input.integers("sizes", 2).flatMap((size) =>
      input.integers("rows", 25).map((count) => {
        const runs = Array.from({ length: draws }, () => volatilities(short, peersOf, size, count)).flat();
        return [
          `${size} x ${count}`,
          runs.length,
          ...Object.keys(RIVALS).map((_, rival) => changeOf(runs, rival)),
        ];
      }),
    );
    yield {
      title: `The variance objective: its volatility over the next ${SCORED_DAYS} days, against each rival's`,
      caption:
        "Geometric means, with standard errors. Draws on which the paper's method is unbounded are left out.",
      table: { columns: ["Assets x rows", "Draws", ...Object.keys(RIVALS)], rows },
    };
  },
});
