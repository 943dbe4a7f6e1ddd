/** `transfer` and `forwardValidation`, on either engine: today's decision of the strategy `transfer`, and its score. */
import { checkFinite, checkOptions } from "../data/checks.ts";
import { CrossfolioError, describe } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import type { Returns } from "../data/table.ts";
import type { Allocator } from "../decisions/workspace.ts";
import type { Portfolio, PortfolioOptions } from "../portfolios/types.ts";
import type { Pairing, PairingOptions, TransferDetails, ValidationObjective } from "../transfer/types.ts";
import type { Context } from "./allocators.ts";
import { validationOf } from "./borrowing.ts";
import { Decider } from "./decider.ts";
import type { Engine } from "./engine.ts";
import { candidatesOf, withDefaults } from "./spec.ts";
import { optionsOf } from "./table.ts";
import { type AllocateOptions, decideToday, prepareToday } from "./today.ts";
import type { AnySpec, OptionsByKind } from "./types.ts";

export type TransferOptions = Pick<PortfolioOptions, "riskFree" | "periodsPerYear"> &
  PairingOptions &
  Omit<OptionsByKind["transfer"], "name" | "window">;

export interface TransferPortfolio extends Omit<Portfolio, "optimalityGap">, TransferDetails, Pairing {}

function asStrategy(owner: string, sources: readonly Returns[], options: TransferOptions): AllocateOptions {
  const unused = owner === "transfer" ? ["window"] : ["window", "maxNodes"];
  const own = optionsOf("transfer").filter((option) => !unused.includes(option));
  checkOptions(owner, options, [...own, "pairs", "riskFree", "periodsPerYear"]);
  const { pairs, riskFree, periodsPerYear, ...others } = options;
  return { strategy: { ...others, kind: "transfer" }, sources, pairs, riskFree, periodsPerYear };
}

export const transferToday = (
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions,
  engine: Engine,
): TransferPortfolio =>
  decideToday(target, asStrategy("transfer", sources, options), engine) as TransferPortfolio;

export function objectiveToday(
  target: Returns,
  given: readonly Returns[],
  options: TransferOptions,
  engine: Engine,
): ValidationObjective {
  const today = prepareToday(target, asStrategy("forwardValidation", given, options));
  const { run, sources, decision } = today;
  const spec = withDefaults(today.spec as AnySpec);
  let objective!: ValidationObjective;
  const allocatorOf =
    (context: Context): Allocator =>
    (task) => {
      objective = validationOf(context).objective(task);
      return { weights: new Float64Array(task.problem.count) };
    };
  engine.run((solversFor) =>
    new Decider({ run, sources, engine, solversFor, allocatorOf }).decide(spec, decision),
  );
  const count = 1 + sources.length + candidatesOf(spec).length;
  return (datasetWeights) => withJson(objective(checkDatasetWeights(datasetWeights, count)));
}

function checkDatasetWeights(weights: ArrayLike<number>, count: number): Float64Array {
  if (weights?.length !== count) {
    throw new CrossfolioError(
      "shape",
      `datasetWeights must be ${count} numbers, the target's first, got ${describe(weights)}`,
    );
  }
  const checked = new Float64Array(count);
  for (let i = 0; i < count; i++) checked[i] = checkFinite("each dataset weight", weights[i]);
  return checked;
}
