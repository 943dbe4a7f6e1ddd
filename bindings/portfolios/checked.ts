/** The moments that `checkMoments` has passed, by the object that it returned. */
import type { Shape } from "../data/table.ts";

export interface Checked {
  shape: Shape;
  /** The means, and then the covariance or the other parts of a factor model. No caller can reach them. */
  values: Float64Array;
}

export const checkedMoments = new WeakMap<object, Checked>();
