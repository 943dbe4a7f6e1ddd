/** What given trades come to if one of them changes, at the cost of that asset alone. */
import { type Judgement, judge } from "./assess.ts";
import { exposuresOf } from "./risk.ts";
import type { Statement } from "./statement.ts";
import type { Total } from "./totals.ts";

export type Stepper = (column: number, trade: number) => Judgement;

/** Of the assets' own limits, a judgement has only those of the one that changes. */
export function stepperOf(statement: Statement, trades: Float64Array): Stepper {
  const { footing } = statement;
  const { count, rank, values } = footing.risk;
  const before = footing.weightsAfter(trades);
  const weights = before.slice();
  const known = new WeakMap<Total, { sum: number; exposures: Float64Array | undefined }>();

  function baseOf(total: Total) {
    const base = known.get(total) ?? {
      sum: footing.sum(total, trades, before),
      exposures: total.variance && exposuresOf(footing.risk, before, total.variance.centre),
    };
    known.set(total, base);
    return base;
  }

  function sumWith(total: Total, i: number, trade: number): number {
    const { sum, exposures } = baseOf(total);
    let change = footing.termOf(total, i, trade, weights[i]) - footing.termOf(total, i, trades[i], before[i]);
    if (total.variance && exposures) {
      const { weight, ridge, centre } = total.variance;
      const step = weights[i] - before[i];
      let slope = (values[i] + ridge) * (before[i] - (centre?.[i] ?? 0) + step / 2);
      for (let j = 0, at = count + i * rank; j < rank; j++)
        slope += values[at + j] * (exposures[j] + (values[at + j] * step) / 2);
      change += weight * step * slope;
    }
    return sum + change;
  }

  return (column, trade) => {
    weights[column] = footing.weightAfter(column, trade);
    const judgement = judge(statement, weights, (total) => sumWith(total, column, trade), column, column + 1);
    weights[column] = before[column];
    return judgement;
  };
}
