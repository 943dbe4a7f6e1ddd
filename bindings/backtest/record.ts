/** What a backtest keeps of its strategy's own run: the weights, the limits missed, and the risk that was forecast. */
import { listNames, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { rowCount, rowName } from "../data/table.ts";
import { MissLog } from "../decisions/missed.ts";
import type { Choice, Forecast, Run } from "../decisions/protocol.ts";
import type { Earnings } from "./attribution.ts";
import { meanAndDeviation } from "./metrics.ts";
import type { Observer } from "./simulate.ts";

/** A standard deviation, over the periods that had a forecast. */
export interface ForecastAndRealized {
  /** The root of the mean variance that the strategy's risk model expected of the weights that it chose. */
  forecast: number;
  realized: number;
}

/** Per period. A model that understates risk has forecasts under what was realized. */
export interface RiskRecord {
  volatility: ForecastAndRealized;
  trackingError?: ForecastAndRealized;
  yearly?: Omit<RiskRecord, "yearly">;
}

/** A short weight this small is a solver's rounding. */
const LEAST_SHORT = 1e-12;

function hasShorts(weights: Float64Array): boolean {
  for (let i = 0, n = weights.length; i < n; i++) if (weights[i] < -LEAST_SHORT) return true;
  return false;
}

function compare(variances: Float64Array, returns: Float64Array): ForecastAndRealized | undefined {
  const covered = new Float64Array(returns.length);
  let count = 0;
  let total = 0;
  for (let t = 0; t < returns.length; t++) {
    if (Number.isNaN(variances[t])) continue;
    total += variances[t];
    covered[count++] = returns[t];
  }
  if (count < 2) return undefined;
  const realized = meanAndDeviation(covered.subarray(0, count)).deviation;
  return { forecast: Math.sqrt(Math.max(0, total / count)), realized };
}

export class StrategyRecord implements Observer {
  /** Periods x assets. */
  readonly weights: Float64Array;
  readonly misses = new MissLog();
  readonly #run: Run;
  readonly #earnings: Earnings | undefined;
  /** For each period, as the last decision forecast them, or NaN. */
  readonly #variances: Float64Array;
  readonly #trackingVariances: Float64Array;
  #forecast: Forecast | undefined;
  #hasForecasts = false;
  #hasShorts = false;
  readonly #stalls: string[] = [];

  constructor(run: Run, earnings: Earnings | undefined) {
    const { table } = run.target;
    const periods = rowCount(table) - run.rows[0];
    this.weights = new Float64Array(periods * table.assets.length);
    this.#variances = new Float64Array(periods);
    this.#trackingVariances = new Float64Array(periods);
    this.#run = run;
    this.#earnings = earnings;
  }

  decided(period: number, choice: Choice, isTraded: boolean): void {
    const { rows, target } = this.#run;
    this.#forecast = choice.forecast;
    this.#hasForecasts ||= choice.forecast !== undefined;
    if (choice.hasStalled) this.#stalls.push(rowName(target.table.dates, rows[0] + period));
    if (!isTraded) return;
    this.#hasShorts ||= hasShorts(choice.weights);
    if (choice.missed ?? choice.missesLimits)
      this.misses.record(choice, period, target.table.dates?.[rows[0] + period]);
  }

  held(period: number, weights: Float64Array): void {
    this.weights.set(weights, period * weights.length);
    this.#variances[period] = this.#forecast ? this.#forecast.variance : Number.NaN;
    this.#trackingVariances[period] = this.#forecast ? this.#forecast.trackingVariance : Number.NaN;
    this.#earnings?.held(period, weights);
  }

  warnings(): Warning[] {
    const { rows, cost } = this.#run;
    const warnings = this.misses.warnings(rows.length);
    if (this.#stalls.length > 0) {
      const fault = `the solver found no answer at ${this.#stalls.length} of ${rows.length} decisions`;
      warnings.push({
        code: "not-rebalanced",
        message: `${fault}, so the holdings stood: ${listNames(this.#stalls)}`,
      });
    }
    if (this.#hasShorts && cost?.borrowCost === undefined) {
      const message = phrase`the strategy sold short, and no fee for borrowing was charged: give ${control("cost")} a borrowCost`;
      warnings.push({ code: "no-borrow-cost", ...worded(message) });
    }
    return warnings;
  }

  /** @param benchmark - Its returns. */
  risk(returns: Float64Array, benchmark: Float64Array | undefined): RiskRecord | undefined {
    const volatility = this.#hasForecasts ? compare(this.#variances, returns) : undefined;
    if (!volatility) return undefined;
    const active = benchmark?.map((theirs, t) => returns[t] - theirs);
    const trackingError = active && compare(this.#trackingVariances, active);
    const scaled = (factor: number): RiskRecord => {
      const scale = ({ forecast, realized }: ForecastAndRealized) => ({
        forecast: factor * forecast,
        realized: factor * realized,
      });
      return { volatility: scale(volatility), ...(trackingError && { trackingError: scale(trackingError) }) };
    };
    const { periodsPerYear } = this.#run;
    return periodsPerYear === undefined
      ? scaled(1)
      : { ...scaled(1), yearly: scaled(Math.sqrt(periodsPerYear)) };
  }
}
