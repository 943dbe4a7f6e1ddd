"""Times Clarabel on EVaR and risk parity, by its own solver time, and SciPy on entropy pooling."""

import json
import statistics
import sys
import warnings

import cvxpy as cp
import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits
from timing import read_doubles, timed

# The solver does best on returns in percent.
SCALE = 100
# An answer that stops short of its tolerance still counts if it agrees with ours.
warnings.filterwarnings("ignore", "Solution may be inaccurate")


def least_evar(returns, _):
    rows, n = returns.shape
    weights, edge, scale, terms = cp.Variable(n, nonneg=True), cp.Variable(), cp.Variable(nonneg=True), cp.Variable(rows)
    cones = cp.ExpCone(-returns @ weights - edge, scale * np.ones(rows), terms)
    problem = cp.Problem(cp.Minimize(edge - scale * np.log(0.05 * rows)), [cp.sum(weights) == 1, cp.sum(terms) <= scale, cones])
    return problem, lambda: problem.value / SCALE


def parity(scaled, risk, limits, risk_of):
    """In scaled weights the ratio is convex. Its value is taken from the weights, as ours is."""
    problem = cp.Problem(cp.Minimize(risk - cp.sum(cp.log(scaled))), limits)
    return problem, lambda: SCALE * np.exp(np.log(scaled.value).mean()) / risk_of(scaled.value)


def parity_under_limits(returns, terms):
    n = returns.shape[1]
    scaled, total, covariance = cp.Variable(n), cp.Variable(), np.cov(returns.T)
    (group,) = terms["groups"]
    limits = [total == cp.sum(scaled), scaled <= terms["bounds"][1] * total, cp.sum(scaled[group["assets"]]) <= group["max"] * total]
    variance = cp.quad_form(scaled, cp.psd_wrap(covariance))
    return parity(scaled, variance / 2, limits, lambda y: np.sqrt(y @ covariance @ y))


def parity_of_cvar(returns, _):
    rows, n = returns.shape
    scaled, edge, beyond = cp.Variable(n), cp.Variable(), cp.Variable(rows, nonneg=True)
    size = round(0.05 * rows)
    tail = edge + cp.sum(beyond) / size
    return parity(scaled, tail, [beyond >= -returns @ scaled - edge], lambda y: -np.sort(returns @ y)[:size].mean())


def race(way, problem, answer):
    times = []
    with threadpool_limits(1):
        while len(times) < 1 or (sum(times) < 0.4 and len(times) < 15):
            try:
                problem.solve(solver=cp.CLARABEL, warm_start=False, direct_solve_method=way, max_threads=1, accept_unknown=True)
            except cp.SolverError:
                return None
            times.append(problem.solver_stats.solve_time)
    return {"name": f"Clarabel with {way}", "ms": 1000 * statistics.median(times), "answer": float(answer())}


def pool(returns, views, method):
    """The effective rows, by the dual with its gradient, on views that are scaled alike."""
    weights = np.array([view["weights"] for view in views])
    held = weights.any(axis=0)
    gaps = weights[:, held] @ returns[:, held].T - np.array([[view.get("mean", view.get("min", view.get("max")))] for view in views])
    gaps /= gaps.std(axis=1, keepdims=True)

    def dual(tilts):
        shares = np.exp(tilts @ gaps)
        total = shares.sum()
        return np.log(total), gaps @ shares / total

    bounds = [(0 if "min" in view else None, 0 if "max" in view else None) for view in views]
    found = minimize(dual, np.zeros(len(views)), jac=True, bounds=bounds, method=method, tol=1e-12)
    shares = np.exp(found.x @ gaps)
    shares /= shares.sum()
    return np.exp(-shares @ np.log(shares))


task, terms = sys.argv[1], json.loads(sys.argv[2])
data = read_doubles().reshape(-1, terms["assets"])
if task == "pool":
    results = [timed(f"SciPy with {method}", lambda: pool(data, terms["views"], method)) for method in ["L-BFGS-B", "SLSQP"]]
else:
    build = {"least_evar": least_evar, "parity_under_limits": parity_under_limits, "parity_of_cvar": parity_of_cvar}[task]
    results = [race(way, *build(SCALE * data, terms)) for way in ["qdldl", "faer"]]
print(json.dumps([result for result in results if result]))
