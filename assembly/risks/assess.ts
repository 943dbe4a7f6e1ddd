import { Doubles } from "../linalg/arrays";
import { scale } from "../linalg/vector";
import { ReturnsModel } from "../moments/returns-model";
import { Measure } from "../scenarios/measure";
import { Scenarios } from "../scenarios/scenarios";
import { edgeOfTail } from "../scenarios/tail";

export function scenariosOf(model: ReturnsModel, riskFree: f64): Scenarios {
  return new Scenarios(model.n).use(model, riskFree);
}

export function riskOf(scenarios: Scenarios, measure: Measure, weights: Doubles): f64 {
  return measure.weigh(scenarios.hold(weights));
}

/** The least loss in the tail that CVaR at this level averages. */
export function valueAtRisk(scenarios: Scenarios, level: f64, weights: Doubles): f64 {
  scale(scenarios.weights, -1.0, scenarios.hold(weights).excess, scenarios.count);
  return edgeOfTail(scenarios, scenarios.weights, 1.0 - level) - scenarios.riskFree;
}
