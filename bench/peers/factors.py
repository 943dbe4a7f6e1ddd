"""Times Clarabel on the factor form of mean-variance. Reads a model's doubles on standard input, and prints JSON."""

import json
import sys

import clarabel
import numpy as np
from scipy import sparse
from timing import read_doubles, timed

n, k = map(int, sys.argv[1:3])
risk_aversion, low, high = map(float, sys.argv[3:6])
mean, specific, loadings, covariance = np.split(read_doubles(), [n, 2 * n, n * (2 + k)])

# The variables are the weights and their exposures to uncorrelated factors, so the Hessian is diagonal.
# Building these matrices is not timed.
whitened = loadings.reshape(n, k) @ np.linalg.cholesky(covariance.reshape(k, k))
unit = 1 / np.abs(mean).max()
hessian = sparse.diags(unit * risk_aversion * np.r_[specific, np.ones(k)], format="csc")
slopes = np.r_[-unit * mean, np.zeros(k)]


def race(method, sides):
    rows = sparse.bmat(
        [[whitened.T, -sparse.eye(k)], [np.ones((1, n)), None], *[[sign * sparse.eye(n), None] for sign, _ in sides]],
        format="csc",
    )
    limits = np.concatenate([np.zeros(k), [1], *[np.full(n, sign * bound) for sign, bound in sides]])
    cones = [clarabel.ZeroConeT(k + 1), clarabel.NonnegativeConeT(n * len(sides))]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.direct_solve_method = False, 1, method
    return timed(
        f"Clarabel {clarabel.__version__} with {method}",
        lambda: -clarabel.DefaultSolver(hessian, slopes, rows, limits, cones, settings).solve().obj_val / unit,
    )


# Without short sales a cap of 1 is implied. Whether leaving it out pays depends on the ordering that it leads to.
both = [(-1, low), (1, high)]
forms = [both, both[:1]] if low == 0 and high >= 1 else [both]
results = [race(method, sides) for method in ["qdldl", "faer"] for sides in forms]
print(json.dumps(min(results, key=lambda result: result["ms"])))
