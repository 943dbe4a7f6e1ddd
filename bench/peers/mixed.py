"""Times Clarabel, and HiGHS on a linear program, on any of the mixed mandates. Only the solver's own time counts."""

import json
import sys
import warnings

import cvxpy as cp
import numpy as np
from threadpoolctl import threadpool_limits

warnings.filterwarnings("ignore", "Solution may be inaccurate|invalid value encountered in matmul")
RISK_AVERSION = 5
# Returns are in percent, as the solvers stall on entries as small as daily means.
UNIT = 100


def formulate(returns, objective, terms):
    """Gives the problem, and what turns its value into crossfolio's `objective`."""
    rows, n = returns.shape
    centred = returns - returns.mean(axis=0)
    root = (centred if rows <= n else np.linalg.qr(centred, mode="r")) / np.sqrt(rows - 1)
    # The highest ratio is the least variance for a mean of 1, with weights of any positive size.
    weights, size = cp.Variable(n), cp.Variable(nonneg=True) if objective == "max-sharpe" else 1
    limits = [weights >= terms["bounds"][0] * size, weights <= terms["bounds"][1] * size, cp.sum(weights) == size]

    def variance(x):
        return cp.sum_squares(root @ x) if 2 * rows <= n else cp.quad_form(x, cp.psd_wrap(root.T @ root))

    def cvar():
        edge = cp.Variable()
        return edge + cp.sum(cp.pos(-returns @ weights - edge)) / (0.05 * rows)

    for row in terms.get("groups", []) + terms.get("exposures", []):
        total = np.array(row["loadings"]) @ weights
        limits += [total >= row["min"] * size, total <= row["max"] * size]
    sizes, trades = cp.abs(weights), cp.abs(weights - size * np.array(terms.get("current", 0)))
    active = weights - size * np.array(terms.get("benchmark", 0))
    levels = {
        "maxLeverage": cp.sum(sizes),
        "maxTurnover": cp.sum(trades),
        "maxVolatility": cp.norm(root @ weights) / UNIT,
        "maxTrackingError": cp.norm(root @ active) / UNIT,
    }
    limits += [level / terms[name] <= size for name, level in levels.items() if name in terms]
    limits += [cvar() <= UNIT * cap["max"] * size for cap in terms.get("maxRisk", [])]
    amounts = {
        "tradingCost": cp.sum(trades) / terms.get("horizon", 1),
        "impact": cp.sum(cp.power(trades, 1.5)) / terms.get("horizon", 1),
        "borrowCost": cp.sum(sizes - weights) / 2,
        "meanUncertainty": cp.sum(sizes),
    }
    mean = returns.mean(axis=0) @ weights - UNIT * sum(terms[name] * amount for name, amount in amounts.items() if name in terms)
    if objective == "max-sharpe":
        limits.append(mean >= 0.1)
    loss, figure = {
        "max-sharpe": lambda: (variance(weights), lambda value: 0.1 / value**0.5),
        "mean-variance": lambda: (RISK_AVERSION / 2 * variance(weights) - UNIT * mean, lambda value: -value / UNIT**2),
        "max-mean": lambda: (-UNIT * mean, lambda value: -value / UNIT**2),
        "min-variance": lambda: (variance(weights), lambda value: abs(value) ** 0.5 / UNIT),
        "min-tracking-error": lambda: (variance(active), lambda value: abs(value) ** 0.5 / UNIT),
        "cvar": lambda: (cvar(), lambda value: value / UNIT),
        "mad": lambda: (2 * cp.sum(cp.neg(centred @ weights)) / rows, lambda value: value / UNIT),
        "semivariance": lambda: (cp.sum_squares(cp.neg(returns @ weights)) / rows, lambda value: abs(value) ** 0.5 / UNIT),
    }[objective]()
    return cp.Problem(cp.Minimize(loss), limits), figure


assets, objective, length = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
terms = json.loads(sys.stdin.buffer.read(length))
problem, figure = formulate(UNIT * np.frombuffer(sys.stdin.buffer.read()).reshape(-1, assets), objective, terms)
ways = ["qdldl", "faer"] if assets < 200 else ["faer"]
solvers = {f"Clarabel with {way}": dict(solver=cp.CLARABEL, direct_solve_method=way, max_threads=1) for way in ways}
if problem.is_lp():
    solvers["HiGHS"] = dict(solver=cp.HIGHS, highs_options={"threads": 1})
results = []
with threadpool_limits(1):
    for name, settings in solvers.items():
        try:
            problem.solve(warm_start=False, **settings)
        except cp.SolverError:
            continue
        if np.isfinite(problem.value):
            results.append({"name": name, "ms": 1000 * problem.solver_stats.solve_time, "answer": figure(problem.value)})
print(json.dumps(results))
