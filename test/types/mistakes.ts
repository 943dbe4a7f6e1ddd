/** Compiled, never run. A line under `@ts-expect-error` that compiles is itself an error. */
import { allocate, backtest, type CrossfolioError, minVariance, type Returns } from "crossfolio";
import { networkStrategy } from "crossfolio/network";
import { rasCscv } from "crossfolio/study";

declare const returns: Returns;
declare const error: CrossfolioError;

allocate(returns, { strategy: "min-variance" });
// @ts-expect-error A misspelt name.
allocate(returns, { strategy: "min-varaince" });
// @ts-expect-error A misspelt kind.
backtest(returns, { strategy: { kind: "min-varaince" }, periods: 9 });

allocate(returns, { strategy: { kind: "target-volatility", volatility: 0.01 } });
// @ts-expect-error No target.
allocate(returns, { strategy: { kind: "target-volatility" } });
// @ts-expect-error A name cannot carry the target.
allocate(returns, { strategy: "target-volatility" });
// @ts-expect-error An option of another kind.
allocate(returns, { strategy: { kind: "hrp", riskAversion: 3 } });

allocate(returns, { strategy: { kind: "transfer", candidates: ["equal", { kind: "random", seed: 2 }] } });
// @ts-expect-error A misspelt candidate.
allocate(returns, { strategy: { kind: "transfer", candidates: ["eqaul"] } });

minVariance(returns, { estimator: { kind: "exponential", halfLife: 20 } });
minVariance(returns, { estimator: { kind: "nonlinear", halfLife: 20 } });
// @ts-expect-error A misspelt estimator.
minVariance(returns, { estimator: "ledoit-wolfe" });
// @ts-expect-error The sample estimator has no half-life.
minVariance(returns, { estimator: { kind: "sample", halfLife: 20 } });

rasCscv(returns, { strategies: ["hrp", "lstm-nn-sc-iv", { kind: "ff-nn-i", width: 8 }] });
// @ts-expect-error An option of networks.
rasCscv(returns, { strategies: [{ kind: "hrp", width: 8 }] });
// @ts-expect-error No such network.
networkStrategy("lstm-nn-vi");

export const isInfeasible: boolean = error.code === "infeasible";
// @ts-expect-error A misspelt error code.
export const isMisspelt: boolean = error.code === "infeasable";
// @ts-expect-error A misspelt warning code.
minVariance(returns).warnings.some(({ code }) => code === "constant-assets");
