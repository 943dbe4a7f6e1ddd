"""Times NumPy and SciPy on one task. Reads row-major doubles on standard input, and prints JSON."""

import json
import statistics
import sys
import time

import numpy as np
import scipy
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dsymv, dsyrk
from scipy.optimize import nnls
from threadpoolctl import threadpool_info, threadpool_limits


def scatter(returns):
    # The upper triangle alone, in the order that LAPACK overwrites without a copy.
    mean = returns.mean(axis=0)
    centred = returns - mean
    return mean, centred, dsyrk(1.0, centred.T)


def tangency(mean, products):
    # With S = R'R, minimising y'Sy/2 - mean'y is a least-squares problem in R.
    factor = cholesky(products, overwrite_a=True, check_finite=False)
    holdings, _ = nnls(factor, solve_triangular(factor, mean, trans="T", check_finite=False))
    return holdings / holdings.sum()


def max_sharpe(returns):
    mean, _, products = scatter(returns)
    return tangency(mean, products)


def ledoit_wolf(returns):
    mean, centred, products = scatter(returns)
    count, n = returns.shape
    entries, squares, lengths = products.ravel("K"), products.diagonal(), np.einsum("ij,ij->i", centred, centred)
    norm, trace = 2 * (entries @ entries) - squares @ squares, squares.sum()
    shrinkage = min(1, (lengths @ lengths - norm / count) / (norm - trace**2 / n))
    products *= 1 - shrinkage
    entries[:: n + 1] += shrinkage * trace / n
    return tangency(mean, products)


def min_variance(returns):
    factor = cholesky(scatter(returns)[2], overwrite_a=True, check_finite=False)
    holdings = cho_solve((factor, False), np.ones(len(factor)), check_finite=False)
    return holdings / holdings.sum()


def equalize_risk(multiply, variances):
    # crossfolio's own method: two sweeps, then Newton steps by conjugate gradients.
    y, sweeps = variances**-0.5, 2
    while True:
        product = multiply(y)
        factor = np.sqrt(len(y) / (y @ product))
        y, product = factor * y, factor * product
        if sweeps > 0:
            others = np.maximum(0, product - variances * y)
            y, sweeps = 2 / (others + np.sqrt(others**2 + 4 * variances)), sweeps - 1
            continue
        rest = 1 - y * product
        if abs(rest).max() < 1e-12:
            return y / y.sum()
        change, direction, squared = 0, rest, rest @ rest
        enough = max(squared * min(squared, 1e-2), 1e-26)
        while squared > enough:
            image = y * multiply(y * direction) + direction
            length = squared / (direction @ image)
            change, rest, before = change + length * direction, rest - length * image, squared
            squared = rest @ rest
            direction = rest + squared / before * direction
        y = y + y * change / (1 + abs(change).max())


def risk_parity(returns):
    products = scatter(returns)[2]
    return equalize_risk(lambda y: dsymv(1.0, products, y), products.diagonal())


def risk_parity_by_rows(returns):
    centred = returns - returns.mean(axis=0)
    return equalize_risk(lambda y: (centred @ y) @ centred, np.einsum("ij,ij->j", centred, centred))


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
    "ledoit-wolf": lambda: ledoit_wolf(data),
    "min-variance": lambda: min_variance(data),
    "risk-parity": lambda: risk_parity(data),
    "risk-parity-by-rows": lambda: risk_parity_by_rows(data),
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
