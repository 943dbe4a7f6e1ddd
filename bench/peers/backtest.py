"""A daily long-short backtest as a loop around cvxpy and Clarabel. The problem is compiled once, and is not timed then."""

import json
import sys

import cvxpy as cp
import numpy as np
from timing import read_doubles, timed

# The solver stalls on entries as small as daily means.
SCALE = 1e4

terms = json.loads(sys.argv[1])
n, window, periods = terms["assets"], terms["window"], terms["periods"]
returns, forecasts, factors = np.split(read_doubles(), np.cumsum([n * (window + periods)] * 2))
returns, forecasts = returns.reshape(-1, n), forecasts.reshape(-1, n)
factors = factors.reshape(len(returns), -1)
k = factors.shape[1]

weights, trades = cp.Variable(n), cp.Variable(n)
mean, current, rate = cp.Parameter(n), cp.Parameter(n), cp.Parameter(nonneg=True)
root, specific = cp.Parameter((k or n, n)), cp.Parameter(n)
variance = cp.sum_squares(root @ weights) + (cp.sum_squares(cp.multiply(specific, weights)) if k else 0)
costs = rate * cp.norm1(trades) + terms["borrowCost"] * cp.sum(cp.neg(weights))
low, high = terms["bounds"]
problem = cp.Problem(
    cp.Maximize(SCALE * (mean @ weights - costs) - terms["riskAversion"] / 2 * variance),
    [trades == weights - current, cp.sum(weights) == 1, weights >= low, weights <= high, cp.norm1(weights) <= terms["maxLeverage"]],
)


def estimate(rows):
    """Roots of the covariance's parts, times the root of the scale."""
    own = 100 * (returns[rows] - returns[rows].mean(axis=0))
    if not k:
        return np.linalg.cholesky(own.T @ own / (window - 1)).T, np.zeros(n)
    basis = np.linalg.qr(factors[rows] - factors[rows].mean(axis=0))[0]
    explained = basis.T @ own
    residual = (own**2).sum(axis=0) - (explained**2).sum(axis=0)
    return explained / np.sqrt(window - 1), np.sqrt(residual / (window - k - 1))


def run(method, count=periods):
    held, earned = np.zeros(n), []
    for row in range(window, window + count):
        root.value, specific.value = estimate(slice(row - window, row))
        mean.value, current.value = forecasts[row - 1], held
        rate.value = terms["tradingCost"] if earned else 0
        problem.solve(solver=cp.CLARABEL, direct_solve_method=method, max_threads=1)
        chosen = weights.value
        paid = terms["tradingCost"] * np.abs(chosen - held).sum()
        gain = chosen @ returns[row] + terms["borrowCost"] * np.minimum(chosen, 0).sum()
        earned.append((1 - paid) * (1 + gain) - 1)
        held = chosen * (1 + returns[row]) / (1 + gain)
    return earned


fastest = min(["qdldl", "faer"], key=lambda method: timed(method, lambda: run(method, 10))["ms"])
print(json.dumps(timed(f"cvxpy and Clarabel with {fastest}", lambda: run(fastest), runs=1)))
