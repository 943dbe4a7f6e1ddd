"""Times Clarabel and HiGHS on costs, doubts, soft limits and a limit on CVaR. Only the solver's own time counts."""

import json
import statistics
import sys
import warnings

import cvxpy as cp
import numpy as np
from threadpoolctl import threadpool_limits
from timing import read_doubles

# The solvers stall on entries as small as daily means.
SCALE = 1e4
# An answer that stops short of its tolerance still counts if it agrees with ours.
warnings.filterwarnings("ignore", "Solution may be inaccurate")


def net_mean(weights, mean, terms, has_power_cones):
    """The power 1.5 is exact either way: as a power cone, or as second-order cones."""
    sizes = cp.abs(weights - terms["current"])
    impact = terms["impact"] @ cp.power(sizes, 1.5, approx=not has_power_cones)
    return mean @ weights - (terms["tradingCost"] * cp.sum(sizes) + impact) / terms["horizon"]


def within(weights, terms):
    low, high = terms["bounds"]
    return [weights >= low, weights <= high, cp.sum(weights) == 1]


def mean_variance(returns, terms, has_power_cones):
    weights = cp.Variable(returns.shape[1])
    variance = cp.quad_form(weights, cp.psd_wrap(np.cov(returns.T)))
    utility = net_mean(weights, returns.mean(axis=0), terms, has_power_cones) - terms["riskAversion"] / 2 * variance
    return utility, within(weights, terms)


def on_factors(values, terms, has_power_cones):
    n, k = terms["assets"], terms["factors"]
    mean, specific, loadings, covariance = np.split(values, [n, 2 * n, n * (2 + k)])
    whitened = 100 * loadings.reshape(n, k) @ np.linalg.cholesky(covariance.reshape(k, k))
    weights, exposures = cp.Variable(n), cp.Variable(k)
    variance = cp.sum_squares(exposures) / 1e4 + specific @ cp.square(weights)
    utility = net_mean(weights, mean, terms, has_power_cones) - terms["riskAversion"] / 2 * variance
    return utility, [*within(weights, terms), exposures == whitened.T @ weights]


def long_short(returns, terms, has_power_cones):
    weights, spread = cp.Variable(returns.shape[1]), cp.Variable(1)
    covariance, sizes = 1e4 * np.cov(returns.T), cp.abs(weights)
    risks = cp.hstack([np.linalg.cholesky(covariance).T @ weights, np.sqrt(terms["varianceUncertainty"]) * spread])
    levels = {
        "maxVolatility": cp.norm(risks) / 100,
        "maxLeverage": cp.sum(sizes),
        "maxTurnover": cp.norm1(weights - terms["current"]),
    }
    penalties = sum(price * cp.pos(levels[name] - terms[name]) for name, price in terms["soft"].items())
    # A short weight is (|w| - w) / 2, so one variable an asset carries the fee, the doubts and the leverage.
    fee = terms["borrowCost"] / 2
    gain = net_mean(weights, returns.mean(axis=0) + fee, terms, has_power_cones) - (fee + terms["meanUncertainty"]) * cp.sum(sizes)
    return gain - penalties, [*within(weights, terms), spread >= np.sqrt(np.diag(covariance)) @ sizes]


def under_cvar(returns, terms):
    rows, n = returns.shape
    weights, edge, beyond = cp.Variable(n, bounds=terms["bounds"]), cp.Variable(), cp.Variable(rows, nonneg=True)
    tail = edge + cp.sum(beyond) / (0.05 * rows)
    limits = [cp.sum(weights) == 1, beyond >= -100 * returns @ weights - edge, tail <= 100 * terms["maxRisk"][0]["max"]]
    return returns.mean(axis=0) @ weights, limits


def race(name, objective, limits, **settings):
    problem, times = cp.Problem(cp.Maximize(SCALE * objective), limits), []
    with threadpool_limits(1):
        while len(times) < 1 or (sum(times) < 0.4 and len(times) < 15):
            try:
                problem.solve(warm_start=False, **settings)
            except cp.SolverError:
                return None
            times.append(problem.solver_stats.solve_time)
    return {"name": name, "ms": 1000 * statistics.median(times), "answer": problem.value / SCALE}


task, terms = sys.argv[1], json.loads(sys.argv[2])
assets = terms["assets"]
terms["current"], terms["impact"], values = np.split(read_doubles(), [assets, 2 * assets])
data = values if task == "on_factors" else values.reshape(-1, assets)
if task == "under_cvar":
    results = [
        race(f"HiGHS with {way}", *under_cvar(data, terms), solver=cp.HIGHS, highs_options={"solver": way, "threads": 1})
        for way in ["simplex", "ipm"]
    ]
else:
    build = {"mean_variance": mean_variance, "long_short": long_short, "on_factors": on_factors}[task]
    results = [
        race(f"Clarabel with {way} and {cones}", *build(data, terms, has_power_cones), solver=cp.CLARABEL, direct_solve_method=way, max_threads=1, accept_unknown=True)
        for way in ["qdldl", "faer"]
        for has_power_cones, cones in [(True, "power cones"), (False, "second-order cones")]
    ]
print(json.dumps([result for result in results if result]))
