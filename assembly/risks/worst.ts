import { Measure } from "../scenarios/measure";
import { cvarMeasure } from "./cvar";

/** The largest loss is the mean of a tail that is thinner than any row. */
export function worstMeasure(): Measure {
  return cvarMeasure(1);
}
