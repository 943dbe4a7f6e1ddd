"""Times NumPy with HiGHS, Clarabel or SCIP on mean-variance under a mandate. The terms come as JSON."""

import json
import sys

import clarabel
import highspy
import numpy as np
import pyscipopt
from scipy import sparse
from scipy.linalg import cholesky
from timing import read_doubles, timed

# The solvers stall on entries as small as daily covariances.
SCALE = 1e4


def moments(returns):
    mean = returns.mean(axis=0)
    centred = returns - mean
    return mean, centred.T @ centred / (len(returns) - 1)


def rebalance(returns, terms):
    # Purchases equal sales, so one variable for the sale of each holding carries both costs and turnover.
    mean, covariance = moments(returns)
    n, current = len(mean), np.array(terms["current"])
    held = np.flatnonzero(current)
    k = len(held)
    rows = sparse.bmat([[np.ones((1, n)), None], [None, np.ones((1, k))], [sparse.eye(n).tocsr()[held], sparse.eye(k)]], "csr")
    cost = np.r_[-mean, np.full(k, 2 * terms["tradingCost"] / terms["horizon"])]
    lower = np.r_[1, 0, current[held]]
    upper = np.r_[1, terms["maxTurnover"] / 2, np.full(k, np.inf)]
    columns, indices = np.triu_indices(n)
    starts = np.r_[0, np.cumsum(np.arange(n, 0, -1)), np.full(k, len(indices))]
    highs = highspy.Highs()
    highs.silent()
    highs.addVars(n + k, np.zeros(n + k), np.r_[np.full(n, terms["bounds"][1]), current[held]])
    highs.changeColsCost(n + k, np.arange(n + k), SCALE * cost)
    highs.addRows(k + 2, lower, upper, rows.nnz, rows.indptr, rows.indices, rows.data)
    highs.passHessian(n + k, len(indices), 1, starts, indices, SCALE * terms["riskAversion"] * covariance[columns, indices])
    highs.run()
    return highs.getSolution().col_value[:n]


def conic(returns, terms, method):
    # The variables are the weights, the short positions and the tracking error t. As the variance is t² plus a
    # linear term, a tracking limit needs only one dense block.
    mean, covariance = moments(returns)
    n, (low, high), aversion = len(mean), terms["bounds"], terms["riskAversion"]
    k = n if "maxLeverage" in terms else 0
    weights, shorts, error = (sparse.eye(size, n + k + 1, at, format="csr") for size, at in [(n, 0), (k, n), (1, n + k)])
    sides = [(weights, np.full(n, high)), (-weights, np.full(n, -low)), (error, [terms.get("maxTrackingError", 0) * 100])]
    if k:
        most = (terms["maxLeverage"] - 1) / 2
        sides += [(-shorts, np.zeros(n)), (-shorts - weights, np.zeros(n)), (sparse.csr_matrix(shorts.sum(axis=0)), [most])]
    blocks = [(sparse.csr_matrix(weights.sum(axis=0)), [1]), *sides]
    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(sum(side.shape[0] for side, _ in sides))]
    if "benchmark" in terms:
        benchmark, factor = np.array(terms["benchmark"]), 100 * cholesky(covariance)
        blocks += [(-error, [0]), (-sparse.csr_matrix(factor) @ weights, -factor @ benchmark)]
        cones.append(clarabel.SecondOrderConeT(n + 1))
        hessian, mean = aversion * error.T @ error, mean - aversion * covariance @ benchmark
    else:
        hessian = sparse.block_diag([sparse.csc_matrix(np.triu(SCALE * aversion * covariance)), sparse.diags(np.r_[np.zeros(k), 1])])
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.direct_solve_method = False, 1, method
    rows, limits = sparse.vstack([block for block, _ in blocks], "csc"), np.concatenate([limit for _, limit in blocks])
    slopes = np.r_[-SCALE * mean, np.zeros(k + 1)]
    return clarabel.DefaultSolver(hessian.tocsc(), slopes, rows, limits, cones, settings).solve().x[:n]


def few_holdings(mean, covariance, terms):
    model = pyscipopt.Model()
    model.hideOutput()
    weights, held = model.addMatrixVar(len(mean), ub=1), model.addMatrixVar(len(mean), vtype="B")
    exposures, variance = model.addMatrixVar(len(mean), lb=None), model.addVar()
    model.addCons(weights.sum() == 1)
    model.addCons(held.sum() <= terms["maxAssets"])
    model.addMatrixCons(weights <= held)
    model.addMatrixCons(weights >= terms["minPosition"] * held)
    model.addMatrixCons(exposures == 100 * cholesky(covariance) @ weights)
    model.addCons((exposures * exposures).sum() <= variance)
    model.setObjective(variance / 2 - SCALE / terms.get("riskAversion", np.inf) * (mean * weights).sum())
    model.optimize()
    return [model.getVal(weight) for weight in weights]


task, assets, terms = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
data = read_doubles().reshape(-1, assets)
if task == "rebalance":
    result = timed(f"NumPy + HiGHS {highspy.Highs().version()}", lambda: rebalance(data, terms))
elif task == "conic":
    races = [timed(f"NumPy + Clarabel with {way}", lambda: conic(data, terms, way)) for way in ["qdldl", "faer"]]
    result = min(races, key=lambda race: race["ms"])
else:
    result = timed(f"SCIP {pyscipopt.Model().version()}", lambda: few_holdings(data[0], data[1:], terms), runs=1)
print(json.dumps(result))
