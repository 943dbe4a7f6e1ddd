"""Times NumPy with SciPy on the strategies that cluster, and on principal components."""

import json
import sys

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.linalg import cholesky, eigh, solve_triangular
from scipy.linalg.blas import dsymv, dsyrk
from scipy.optimize import nnls
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial.distance import squareform
from timing import read_doubles, timed


def tree_of(returns, method):
    """The merges, the correlations and the volatilities."""
    centred = returns - returns.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= lengths
    correlations = centred.T @ centred
    distances = np.sqrt(np.maximum(0, 0.5 - 0.5 * squareform(correlations, checks=False)))
    return linkage(distances, method), correlations, lengths


def hrp(returns, method):
    """Running sums of the rows give each run's variance, so a level of the halving is a few array operations."""
    merges, correlations, risks = tree_of(returns, method)
    order, n = leaves_list(merges), len(risks)
    shares = 1 / risks[order]
    sums, totals = np.zeros((n + 1, n + 1)), np.concatenate([[0], np.cumsum(shares**2)])
    sums[1:, 1:] = (correlations[order][:, order] * np.outer(shares, shares)).cumsum(0).cumsum(1)
    variance = lambda a, b: (sums[b, b] - 2 * sums[a, b] + sums[a, a]) / (totals[b] - totals[a]) ** 2
    weights, first, end, held = np.empty(n), np.array([0]), np.array([n]), np.ones(1)
    while len(first):
        middle = (first + end) // 2
        left, right = variance(first, middle), variance(middle, end)
        first, end, held = np.r_[first, middle], np.r_[middle, end], np.r_[held * right, held * left] / np.tile(left + right, 2)
        is_leaf = end - first == 1
        weights[order[first[is_leaf]]] = held[is_leaf]
        first, end, held = first[~is_leaf], end[~is_leaf], held[~is_leaf]
    return weights


def cut(merges):
    """The tree as nested pairs, down to the members of each of the default number of clusters."""
    n, order = len(merges) + 1, leaves_list(merges)
    size = lambda node: 1 if node < n else int(merges[node - n, 3])

    def branch(node, first):
        if node < 2 * n - np.ceil(np.sqrt(n / 2)):
            return order[first : first + size(node)]
        left, right = merges[node - n, :2].astype(int)
        return branch(left, first), branch(right, first + size(left))

    return branch(2 * n - 2, 0)


def herc(returns, method):
    merges, correlations, risks = tree_of(returns, method)

    def weigh(branch):
        if isinstance(branch, tuple):
            (first, left), (second, right) = map(weigh, branch)
            return (first * right + second * left) / (left + right), left + right
        weights = np.zeros(len(risks))
        weights[branch] = risks[branch] ** -2 / (risks[branch] ** -2).sum()
        exposures = weights[branch] * risks[branch]
        return weights, exposures @ correlations[np.ix_(branch, branch)] @ exposures

    return weigh(cut(merges))[0]


def least_variance(covariance):
    factor = cholesky(covariance, check_finite=False)
    holdings, _ = nnls(factor, solve_triangular(factor, np.ones(len(factor)), trans="T", check_finite=False))
    return holdings / holdings.sum()


def nco(returns, method):
    merges, correlations, risks = tree_of(returns, method)
    clusters_of = lambda branch: [own for side in branch for own in clusters_of(side)] if isinstance(branch, tuple) else [branch]
    clusters = clusters_of(cut(merges))
    within = np.zeros((len(clusters), len(risks)))
    for row, members in zip(within, clusters):
        row[members] = least_variance(correlations[np.ix_(members, members)] * np.outer(risks[members], risks[members]))
    exposures = within * risks
    return least_variance(exposures @ correlations @ exposures.T) @ within


def by_products(multiply, n, count):
    return eigsh(LinearOperator((n, n), multiply, dtype=float), count, tol=1e-13, v0=np.ones(n))


def on_rows(centred, count):
    return by_products(lambda x: (centred @ x) @ centred, centred.shape[1], count)


def on_matrix(centred, count):
    products = dsyrk(1.0, centred.T)
    return by_products(lambda x: dsymv(1.0, products, x), len(products), count)


def by_lapack(centred, count):
    """On the products of the assets or of the rows, whichever are fewer."""
    is_wide, size = centred.shape[1] > len(centred), min(centred.shape)
    products = dsyrk(1.0, centred.T, trans=int(is_wide))
    values, vectors = eigh(products, lower=False, subset_by_index=[size - count, size - 1], overwrite_a=True, check_finite=False)
    return values, centred.T @ vectors / np.sqrt(values) if is_wide else vectors


def pca(returns, count, decompose):
    """Minimum variance without bounds on the factor model, by Woodbury's identity."""
    centred = returns - returns.mean(axis=0)
    values, vectors = decompose(centred, count)
    loadings = vectors * np.sqrt(values)
    inverses = 1 / (np.einsum("ij,ij->j", centred, centred) - np.einsum("ij,ij->i", loadings, loadings))
    scaled = loadings * inverses[:, None]
    holdings = inverses - scaled @ np.linalg.solve(np.eye(count) + loadings.T @ scaled, scaled.sum(axis=0))
    return holdings / holdings.sum()


task, setting, returns = sys.argv[1], sys.argv[2], read_doubles().reshape(-1, int(sys.argv[3]))
if task == "pca":
    ways = {"ARPACK on the rows": on_rows, "LAPACK": by_lapack}
    if returns.shape[1] <= len(returns):
        ways["ARPACK on the matrix"] = on_matrix
    results = [timed(name, lambda: pca(returns, int(setting), way)) for name, way in ways.items()]
else:
    strategy = {"hrp": hrp, "herc": herc, "nco": nco}[task]
    results = [timed("NumPy with SciPy", lambda: strategy(returns, setting), runs=1 if returns.shape[1] > 2000 else 3)]
print(json.dumps(min(results, key=lambda result: result["ms"])))
