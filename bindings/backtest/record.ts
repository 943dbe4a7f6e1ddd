/** What a backtest keeps of its strategy's own run: the weights, the limits missed, and the risk that was forecast. */
import { rowCount } from "../data/table.ts";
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

export class StrategyRecord implements Observer {
  /** Periods x assets. */
  readonly weights: Float64Array;
  readonly misses = new MissLog();
  hasShorts = false;
  readonly #run: Run;
  readonly #earnings: Earnings | undefined;
  /** For each period, that of the last decision. */
  readonly #forecasts: (Forecast | undefined)[] = [];
  #forecast: Forecast | undefined;

  constructor(run: Run, earnings: Earnings | undefined) {
    const { table } = run.target;
    this.weights = new Float64Array((rowCount(table) - run.rows[0]) * table.assets.length);
    this.#run = run;
    this.#earnings = earnings;
  }

  decided(period: number, choice: Choice, isTraded: boolean): void {
    this.#forecast = choice.forecast;
    if (!isTraded || !(choice.missed ?? choice.missesLimits)) return;
    const { rows, target } = this.#run;
    this.misses.record(choice, period, target.table.dates?.[rows[0] + period]);
  }

  held(period: number, weights: Float64Array): void {
    const all = this.weights;
    for (let i = 0, at = period * weights.length; i < weights.length; i++) {
      all[at + i] = weights[i];
      if (weights[i] < -LEAST_SHORT) this.hasShorts = true;
    }
    this.#forecasts.push(this.#forecast);
    this.#earnings?.held(period, weights);
  }

  /** @param benchmark - Its returns. */
  risk(returns: Float64Array, benchmark: Float64Array | undefined): RiskRecord | undefined {
    const volatility = this.#compare("variance", returns);
    const trackingError =
      benchmark &&
      this.#compare(
        "trackingVariance",
        returns.map((own, t) => own - benchmark[t]),
      );
    if (!volatility) return undefined;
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

  #compare(figure: keyof Forecast, returns: Float64Array): ForecastAndRealized | undefined {
    const covered = new Float64Array(returns.length);
    let [count, total] = [0, 0];
    for (let t = 0; t < returns.length; t++) {
      const variance = this.#forecasts[t]?.[figure];
      if (variance === undefined || Number.isNaN(variance)) continue;
      total += variance;
      covered[count++] = returns[t];
    }
    if (count < 2) return undefined;
    return {
      forecast: Math.sqrt(Math.max(0, total / count)),
      realized: meanAndDeviation(covered.subarray(0, count)).deviation,
    };
  }
}
