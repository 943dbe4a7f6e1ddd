"""Times NumPy's covariance with SciPy's nnls. Reads row-major doubles on standard input, and prints JSON."""

import json
import statistics
import sys
import time

import numpy as np
import scipy
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from threadpoolctl import threadpool_info, threadpool_limits


def max_sharpe(returns):
    # With S = R'R, minimising y'Sy/2 - mean'y is a least-squares problem in R.
    mean = returns.mean(axis=0)
    centred = returns - mean
    factor = cholesky(centred.T @ centred, overwrite_a=True, check_finite=False)
    holdings, _ = nnls(factor, solve_triangular(factor, mean, trans="T", check_finite=False))
    return holdings / holdings.sum()


def backtest(returns, periods):
    return np.array([max_sharpe(returns[:row]) @ returns[row] for row in range(len(returns) - periods, len(returns))])


def nonlinear(returns):
    # Quadratic-inverse shrinkage. With fewer rows than assets, the rows' Gram matrix is the faster way.
    centred = returns - returns.mean(axis=0)
    n, p = len(returns) - 1, returns.shape[1]
    c = p / n
    values, vectors = np.linalg.eigh(centred.T @ centred if c <= 1 else centred @ centred.T)
    if c > 1:
        values, vectors = values[1:], centred.T @ (vectors[:, 1:] / np.sqrt(values[1:]))
    inverses = n / values
    gaps, widths = inverses - inverses[:, None], min(c, 1 / c) ** 0.7 / p**0.35 * inverses
    weights = inverses / (gaps**2 + widths**2)
    theta = (weights * gaps).mean(axis=1)
    amplitude = theta**2 + (weights @ widths / len(values)) ** 2
    shrunk = 1 / (inverses * (amplitude if c > 1 else (1 - c) ** 2 + 2 * c * (1 - c) * theta + c * c * amplitude))
    floor = 1 / ((c - 1) * inverses.mean()) if c > 1 else 0
    unit = values.sum() / n / (shrunk.sum() + floor * (p - len(values)))
    if c <= 1:
        vectors *= np.sqrt(unit * shrunk)
        return vectors @ vectors.T
    covariance = (vectors * (unit * (shrunk - floor))) @ vectors.T
    covariance.flat[:: p + 1] += unit * floor
    return covariance


task, assets = sys.argv[1], int(sys.argv[2])
data = np.frombuffer(sys.stdin.buffer.read()).reshape(-1, assets).copy()
work = {
    "max-sharpe": lambda: max_sharpe(data),
    "backtest": lambda: backtest(data, 250),
    "nonlinear": lambda: nonlinear(data)[0],
    "covariance": lambda: np.cov(data, rowvar=False)[0],
}[task]

with threadpool_limits(1):
    answer, times = work(), []
    while len(times) < 3 or sum(times) < 0.4:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)

name = f"NumPy {np.__version__} + SciPy {scipy.__version__} on {threadpool_info()[0].get('architecture')}"
print(json.dumps({"name": name, "ms": 1000 * statistics.median(times), "answer": answer.tolist()}))
