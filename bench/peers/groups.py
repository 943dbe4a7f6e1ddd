"""Times NumPy with Clarabel on the highest Sharpe ratio under overlapping groups. The terms come as JSON."""

import json
import sys

import clarabel
import numpy as np
from scipy import sparse
from timing import read_doubles, timed


def max_sharpe(returns, members, least, most, terms, method):
    # The variables are the weights, the groups' totals, the sales or short positions, and the scale of them all.
    # With totals as variables, each group is one dense row and not two. Weights are in units of 1/n.
    mean = returns.mean(axis=0)
    centred = returns - mean
    products = centred.T @ centred
    g, n = members.shape
    k = n if terms else 0
    size = n + g + k + 1
    weights, totals, sales, scale = (sparse.eye(rows, size, at, format="csr") for rows, at in [(n, 0), (g, n), (k, n + g), (1, size - 1)])
    total = lambda block, factors=1: sparse.csr_matrix(factors * np.ones(block.shape[0])) @ block
    scaled = lambda levels: sparse.csr_matrix(n * np.reshape(levels, (-1, 1))) @ scale
    equations = [total(weights, mean / np.abs(mean).sum()), total(weights) - scaled(1), sparse.csr_matrix(members) @ weights - totals]
    sides = [scaled(least) - totals, totals - scaled(most)]
    if "maxLeverage" in terms:
        # The bounds of ±1 cannot bind.
        sides += [-sales, -sales - weights, total(sales) - scaled((terms["maxLeverage"] - 1) / 2)]
    else:
        sides.append(-weights)
    if "maxTurnover" in terms:
        sides += [-sales, scaled(terms["current"]) - sales - weights, total(sales) - scaled(terms["maxTurnover"] / 2)]
    rows = sparse.vstack(equations + sides, "csc")
    hessian = sparse.block_diag([sparse.csc_matrix(np.triu(products) / products.trace()), sparse.csc_matrix((size - n, size - n))], "csc")
    cones = [clarabel.ZeroConeT(g + 2), clarabel.NonnegativeConeT(rows.shape[0] - g - 2)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.direct_solve_method = False, 1, method
    y = np.array(clarabel.DefaultSolver(hessian, np.zeros(size), rows, np.eye(1, rows.shape[0])[0], cones, settings).solve().x[:n])
    return y / y.sum()


assets, groups, terms = int(sys.argv[1]), int(sys.argv[2]), json.loads(sys.argv[3])
least, most, members, data = np.split(read_doubles(), [groups, 2 * groups, groups * (2 + assets)])
given = data.reshape(-1, assets), members.reshape(groups, assets), least, most, terms
races = [timed(f"NumPy + Clarabel with {way}", lambda: max_sharpe(*given, way), runs=1) for way in ["qdldl", "faer"]]
print(json.dumps(min(races, key=lambda race: race["ms"])))
