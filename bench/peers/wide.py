"""Times NumPy on thousands of assets. Each task works on a few of them at a time, or starts from its last answer."""

import json
import sys

import clarabel
import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.optimize import nnls
from timing import read_doubles, timed

# Assets that join a working set at a time.
BATCH = 40
# The weight of a row of least squares that stands for an equation.
EQUATION = 3e3


def nonnegative(columns, wanted, held):
    # The least |columns' y - wanted| over y >= 0, from the assets that were held last.
    while True:
        y, residual = np.zeros(len(columns)), wanted
        if len(held):
            block = columns[held]
            factor = cholesky(block @ block.T, check_finite=False)
            y[held] = nnls(factor, solve_triangular(factor, block @ wanted, trans="T", check_finite=False))[0]
            residual = wanted - y[held] @ block
        gains = columns @ residual
        gains[held] = 0
        joining = np.argpartition(-gains, BATCH)[:BATCH]
        joining = joining[gains[joining] > 1e-9]
        if len(joining) == 0:
            return y / y.sum()
        held = np.r_[np.flatnonzero(y), joining]


def backtest(returns, periods):
    # Regressing ones on the returns gives the highest Sharpe ratio (Britten-Jones, 1999).
    columns, weights, earned = returns.T.copy(), [], []
    for row in range(len(returns) - periods, len(returns)):
        weights = nonnegative(columns[:, :row], np.ones(row), np.flatnonzero(weights))
        earned.append(weights @ returns[row])
    return earned


def frontier(returns, means):
    mean = returns.mean(axis=0)
    unit = EQUATION / mean.max()
    columns = np.c_[(returns - mean).T, np.full(len(mean), EQUATION), unit * mean]
    weights, points = [], []
    for target in means:
        weights = nonnegative(columns, np.r_[np.zeros(len(returns)), EQUATION, unit * target], np.flatnonzero(weights))
        points.append(weights)
    return np.concatenate(points)


def capped(returns, cap):
    # Each round reweighs the assets that most want to rise or fall, and leaves the others at their bounds.
    mean = returns.mean(axis=0)
    columns = (returns - mean).T.copy()
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.direct_solve_method = False, 1, "faer"
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    # Weights are in multiples of the cap.
    shares = np.zeros(len(mean))
    shares[np.argsort(-mean)[: round(1 / cap)]] = 1
    while True:
        series = shares @ columns
        slopes = columns @ series / (series @ series) - mean / (mean @ shares)
        rising = np.argsort(np.where(shares < 1, slopes, np.inf))[: 4 * BATCH]
        falling = np.argsort(np.where(shares > 0, -slopes, np.inf))[: 4 * BATCH]
        if slopes[falling[0]] - slopes[rising[0]] < 1e-5 * cap:
            return shares * cap
        moving = np.unique(np.r_[rising, falling, np.flatnonzero(shares % 1)])
        k, total, gain = len(moving), shares[moving].sum(), mean @ shares
        shares[moving] = 0
        # The assets that stay count as one more, whose weight is the scale that makes the ratio a quadratic program.
        block = np.r_[columns[moving], [shares @ columns]]
        equations = [np.r_[mean[moving], mean @ shares] / gain, np.r_[np.ones(k), -total]]
        rows = sparse.vstack([sparse.csr_matrix(equations), -sparse.eye(k, k + 1), sparse.hstack([sparse.eye(k), -np.ones((k, 1))])], "csc")
        hessian = sparse.csc_matrix(np.triu(block @ block.T) / (cap * (series @ series)))
        cones = [clarabel.ZeroConeT(2), clarabel.NonnegativeConeT(2 * k)]
        y = np.array(clarabel.DefaultSolver(hessian, np.zeros(k + 1), rows, np.r_[1, np.zeros(2 * k + 1)], cones, settings).solve().x)
        found = y[:k] / y[k]
        shares[moving] = np.where(np.abs(found - found.round()) < 1e-5, found.round(), found)


def short_frontier(returns, bound, means):
    # A primal-dual active set, in which each point starts from the bounds that held at the last.
    mean = returns.mean(axis=0)
    centred = returns - mean
    products, equations = centred.T @ centred, np.array([np.ones(len(mean)), mean])
    sides, points = np.zeros(len(mean)), []
    for target in means:
        for _ in range(100):
            free, weights = np.flatnonzero(sides == 0), bound * sides
            factor = cho_factor(products[np.ix_(free, free)], overwrite_a=True, check_finite=False)
            solved = cho_solve(factor, np.c_[(products @ weights)[free], equations[:, free].T], check_finite=False)
            seen = equations[:, free] @ solved
            prices = np.linalg.solve(seen[:, 1:], [1, target] - equations @ weights + seen[:, 0])
            weights[free] = solved[:, 1:] @ prices - solved[:, 0]
            pushed = weights - (products @ weights - prices @ equations) / products.diagonal()
            before, sides = sides, np.sign(pushed) * (np.abs(pushed) > bound)
            if (before == sides).all():
                break
        points.append(weights)
    return np.concatenate(points)


task, assets, arguments = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
data = read_doubles().reshape(-1, assets)
name, work = {
    "cap": ("NumPy + Clarabel on working sets", capped),
    "frontier": ("NumPy + SciPy's nnls on working sets", frontier),
    "backtest": ("NumPy + SciPy's nnls on working sets", backtest),
    "short-frontier": ("An active set in NumPy", short_frontier),
}[task]
print(json.dumps(timed(name, lambda: work(data, *arguments), runs=1)))
