/** Judges the fits of one dataset over a run, and words what there is to say of them. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { rowName, type Span } from "../data/table.ts";
import { caveatOf, constantWarning, failureOf, placedWarning } from "../portfolios/outcome.ts";
import type { Missed } from "../problem/missed.ts";
import { isFailure, Status } from "../wasm/status.ts";

/** Weights for the eligible assets, and how they came about. The next fit may overwrite it. */
export interface Fit {
  weights: Float64Array;
  status: Status;
  /** Positions among the weights, of assets whose returns do not vary. */
  constants?: readonly number[];
  /** Of the portfolio, where the solver came upon it, and else NaN. */
  variance?: number;
  /** The limits that gave way, where the weights alone would not tell of some. */
  missed?: Missed[];
  /** Set where the solver knows that no hard limit had to give way, which spares a look at each. */
  meetsLimits?: boolean;
}

/** Of the dataset's rows, and of the assets that a fit weighs. */
export interface Labels {
  assets: readonly string[];
  dates?: readonly string[];
}

/** @param dataset - Names the rows in the message, where there are several datasets. */
export function checkFitRows({ start, end }: Span, dataset: string): void {
  if (end - start >= 2) return;
  const fault = `${dataset || "the target"} has only ${Math.max(0, end - start)} before a decision`;
  throw new CrossfolioError(
    "too-short",
    `a fit needs at least 2 rows, but ${fault}: give more history, or score fewer periods`,
  );
}

export class FitLog {
  readonly dataset: string;
  /** Whether some fold had too few rows, and was fitted another way. */
  hasShortFolds = false;
  #fits = 0;
  /** How often each status other than `solved` came up. */
  readonly #caveats = new Map<Status, number>();
  /** Likewise for fits that came with their own warnings: the first of each code. */
  readonly #worded = new Map<string, { warning: Warning; count: number }>();
  readonly #constants = new Set<string>();

  constructor(dataset: string) {
    this.dataset = dataset;
  }

  /** For a fit that only helps to validate. @throws CrossfolioError if it failed, naming the window's last row. */
  check({ status, weights, constants }: Fit, { end }: Span, { assets, dates }: Labels): void {
    if (isFailure(status)) {
      const place = `fitting ${this.dataset || "the rows"} up to ${rowName(dates, end - 1)}`;
      throw failureOf(status, weights, assets, place);
    }
    for (let k = 0; constants && k < constants.length; k++) this.#constants.add(assets[constants[k]]);
  }

  /** For a fit that will be held, whose caveats count too. */
  accept(fit: Fit, window: Span, labels: Labels): Fit {
    this.check(fit, window, labels);
    this.#fits++;
    if (fit.status !== Status.solved) this.#caveats.set(fit.status, (this.#caveats.get(fit.status) ?? 0) + 1);
    return fit;
  }

  /** For a fit that will be held, and that has its warnings in words already. */
  count(warnings: readonly Warning[]): void {
    this.#fits++;
    for (const warning of warnings) {
      const entry = this.#worded.get(warning.code) ?? { warning, count: 0 };
      entry.count++;
      this.#worded.set(warning.code, entry);
    }
  }

  warnings(): Warning[] {
    const [dataset, fits] = [this.dataset, this.#fits];
    const of = dataset && ` of ${dataset}`;
    const placeOf = (count: number): string => (fits === 1 ? dataset : `in ${count} of ${fits} fits${of}`);
    const warnings = [...this.#caveats].flatMap(([status, count]) => caveatOf(status, placeOf(count)));
    for (const { warning, count } of this.#worded.values())
      warnings.push(placedWarning(warning, placeOf(count)));
    if (this.#constants.size > 0) warnings.push(constantWarning([...this.#constants], `in some fits${of}`));
    if (this.hasShortFolds) {
      const message = `some folds${of} were too short to have one finite optimum, so validation used shrinkage on them, or failing that 1/N`;
      warnings.push({ code: "short-folds", message });
    }
    return warnings;
  }
}
