import { Measure } from "../scenarios/measure";
import { cdarMeasure } from "./cdar";

/** The largest drawdown is the mean of a tail of them that is thinner than any row. */
export function maxDrawdownMeasure(): Measure {
  return cdarMeasure(1);
}
