/** AssemblyScript: the replies of one variable, as a module for their test. */
import { Doubles, NONE, zeros } from "../../assembly/linalg/arrays";
import { LowRank } from "../../assembly/linalg/low-rank";
import { Matrix } from "../../assembly/linalg/matrix";
import { Program, Segment } from "../../assembly/orders/program";
import { Replier } from "../../assembly/orders/reply";

export { release, reserve } from "../../assembly/arena";

/** With two curved rows, and no risk. */
export function programOf(variable: usize, segments: Segment, bends: Doubles): Program {
  const risk = new LowRank(new Matrix(), 0, zeros(1));
  return new Program(
    1,
    1,
    risk,
    NONE,
    2,
    2,
    changetype<usize>(zeros(12)),
    variable,
    segments,
    bends,
    zeros(2),
    NONE,
  );
}

export function runsOf(program: Program): i32 {
  return program.firstRuns[1];
}

export function replierOf(program: Program): Replier {
  return new Replier(program);
}

/** Infinite where the run has no value from `low` to `high`. */
export function leastOf(
  program: Program,
  replier: Replier,
  run: i32,
  prices: Doubles,
  slope: f64,
  low: f64,
  high: f64,
): f64 {
  if (program.run(run).high < low || program.run(run).low > high) return Infinity;
  replier.setPrices(prices, 1e-4);
  replier.pose(0, slope);
  return replier.answer(run, low, high).least;
}
