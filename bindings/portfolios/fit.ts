/** One fit, on all the rows or on given moments. */
import { assetName, type Returns } from "../data/table.ts";
import { core } from "../wasm/core.ts";
import type { Solution } from "../wasm/solution.ts";
import { type Rule, Solver } from "../wasm/solver.ts";
import { isFailure } from "../wasm/status.ts";
import type { Setting } from "./inputs.ts";
import { loadModel } from "./load.ts";
import { caveatOf, constantWarning, failureOf, toPortfolio } from "./outcome.ts";
import type { Moments, OptimalPortfolio } from "./types.ts";

/** @throws CrossfolioError if the solution is a failure. */
export function portfolioOf(solution: Solution, setting: Setting): OptimalPortfolio {
  const { status, weights, mean, variance, constants } = solution;
  const { assets } = setting.shape;
  if (isFailure(status)) throw failureOf(status, weights, assets);
  const warnings = caveatOf(status);
  if (constants.length > 0) warnings.push(constantWarning(constants.map((i) => assetName(assets, i))));
  const portfolio = toPortfolio(weights, mean, variance, setting, warnings) as OptimalPortfolio;
  portfolio.residual = Math.max(solution.primalResidual, solution.dualResidual);
  return portfolio;
}

export function fitOnce(input: Returns | Moments, setting: Setting, rule: Rule): OptimalPortfolio {
  return core.run((job) => {
    const solver = new Solver(job, rule, setting.problem);
    return portfolioOf(solver.solve(loadModel(job, input, setting, false), setting.riskFree), setting);
  }, setting.checked);
}
