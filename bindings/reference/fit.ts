/** Runs a rule on one model. */
import { MAX_LEVERAGE, Status } from "../wasm/status.ts";
import { largest, vector } from "./algebra.ts";
import { isFiniteModel, type Model, withCash } from "./moments.ts";
import type { Fit, Rule } from "./optimizers.ts";
import type { Region } from "./polytope.ts";
import { pinConstants, project } from "./region.ts";

/** A variance under this share of its terms is reported as 0. */
export const ZERO_VARIANCE = 1e-15;

/** The model as a rule sees it. */
export const modelFor = ({ holdsCash }: Rule, model: Model): Model =>
  holdsCash && model.isConstant.includes(true) ? withCash(model) : model;

export function fitModel(model: Model, rule: Rule, region: Region, riskFree: number): Fit {
  const n = model.mean.length;
  const equal = vector(n, () => 1 / n);
  if (!isFiniteModel(model)) return { weights: equal, status: Status.notFinite };
  if (!model.isConstant.includes(false))
    return { weights: project(region, equal), status: Status.allConstant };
  const excess = model.mean.map((mean) => mean - riskFree);
  const fit = rule({ model, excess, region: pinConstants(region, model.isConstant) });
  const isEndless = fit.status !== Status.riskless && largest(fit.weights) >= MAX_LEVERAGE / 2;
  return isEndless ? { ...fit, status: Status.endlessLeverage } : fit;
}
