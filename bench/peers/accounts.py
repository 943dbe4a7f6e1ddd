"""Peers for orders. Each reads D and G, with S = diag(D) + GG', and accounts as JSON after them. Times are the solver's own."""

import json
import sys

import clarabel
import numpy as np
import pyscipopt
from scipy import sparse
from threadpoolctl import threadpool_limits

task, count, rank = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
numbers = np.frombuffer(sys.stdin.buffer.read(8 * count * (1 + rank)))
specific, loadings = numbers[:count], numbers[count:].reshape(count, rank)
accounts = json.loads(sys.stdin.buffer.read())
# Weights are solved in units of an equal one, and losses in basis points: Clarabel needs fewer steps so.
UNIT, BASIS = 1 / count, 1e4


def solve_cone(account, sides):
    """Moehle, Kochenderfer, Boyd and Ang (2021). `sides` is 1 to buy, -1 to sell, or 0 for the envelope of both."""
    owners, sizes, rates = (np.array(account[name]) for name in ("owners", "sizes", "rates"))
    offsets = (np.array(account["current"]) - account["benchmark"]) / UNIT
    weight, cost = BASIS * account["weight"] * UNIT**2, account["cost"]
    has_loss = np.zeros(count, bool)
    has_loss[owners[rates < -2 * cost]] = True
    both = np.flatnonzero(has_loss & (sides == 0))
    buyers, kept = np.flatnonzero(sides >= 0), sides[owners] <= 0
    owners, sizes, rates = owners[kept], sizes[kept] / UNIT, rates[kept]
    is_dense = rank == count
    # Variables: trades, purchases, sales by lot, exposures; and for the envelopes a chance of buying and two squares.
    widths = [count, len(buyers), len(owners), 0 if is_dense else rank, len(both), len(both), len(both)]
    starts = np.cumsum([0, *widths])

    def pick(block, columns, values=1.0):
        rows = np.arange(len(columns))
        return sparse.csr_matrix((values * np.ones(len(rows)), (rows, starts[block] + columns)), (len(rows), starts[-1]))

    def whole(block):
        return pick(block, np.arange(widths[block]))

    def by_asset(assets):
        return sparse.csr_matrix((np.ones(len(assets)), (assets, np.arange(len(assets)))), (count, len(assets)))

    trades, bought, sold = whole(0), by_asset(buyers) @ whole(1), by_asset(owners) @ whole(2)
    curvature = specific.copy()
    curvature[both] = 0
    linear = trades.T @ (weight * (specific * offsets + loadings @ (loadings.T @ offsets)))
    linear[starts[1] : starts[2]] = BASIS * UNIT * cost
    linear[starts[2] : starts[3]] = BASIS * UNIT * (cost + rates)
    linear[starts[5] :] = np.tile(weight * specific[both] / 2, 2)
    hessian = weight * trades.T @ sparse.diags(curvature) @ trades
    equalities = [trades - bought + sold]
    if is_dense:
        hessian += weight * trades.T @ sparse.csr_matrix(loadings @ loadings.T) @ trades
    else:
        scale = np.abs(loadings).max()
        hessian += weight * scale**2 * whole(3).T @ whole(3)
        equalities.append(sparse.csr_matrix(loadings.T / scale) @ trades - whole(3))
    chances = by_asset(both) @ whole(4)
    spent = sparse.csr_matrix(np.ones(count) @ ((1 + cost) * bought - (1 - cost) * sold))
    inequalities = [-whole(1), -whole(2), whole(2) + sparse.diags(sizes) @ chances[owners], spent]
    limits = [np.zeros(len(buyers) + len(owners)), sizes, [account["cash"] / UNIT]]
    # square x chance >= trade^2, on each side.
    cones = [-(whole(5) + whole(4)), -(whole(5) - whole(4)), -2 * bought[both]]
    cones += [-(whole(6) - whole(4)), -(whole(6) + whole(4)), -2 * sold[both]]
    order = np.arange(6 * len(both)).reshape(6, -1).T.ravel()
    equal = sparse.vstack(equalities)
    unequal = sparse.vstack(inequalities)
    matrix = sparse.vstack([equal, unequal, sparse.vstack(cones).tocsr()[order]]).tocsc()
    right = np.concatenate([np.zeros(equal.shape[0]), *limits, np.tile([0, 0, 0, 1, -1, 0], len(both))])
    kinds = [clarabel.ZeroConeT(equal.shape[0]), clarabel.NonnegativeConeT(unequal.shape[0])]
    kinds += [clarabel.SecondOrderConeT(3)] * (2 * len(both))
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    solution = clarabel.DefaultSolver(sparse.triu(hessian).tocsc(), linear, matrix, right, kinds, settings).solve()
    x = np.array(solution.x)
    sides = np.where(has_loss, np.where(trades @ x > 0, 1, -1), 0)
    sides[both] = np.where(x[starts[4] : starts[5]] > 0.5, 1, -1)
    return UNIT * (trades @ x), sides, solution.solve_time


def relax_and_round(account):
    _, sides, first = solve_cone(account, np.zeros(count))
    trades, _, second = solve_cone(account, sides)
    return first + second, trades


def prove(account):
    """Whole shares with a fee, in money. Each square has a variable of its own, which SCIP's cuts prefer."""
    worth, fee, cost, weight = account["worth"], account["fee"], account["cost"], account["weight"]
    prices, offsets = np.array(account["prices"]), worth * (np.array(account["current"]) - account["benchmark"])
    model = pyscipopt.Model()
    model.hideOutput()
    model.setParam("limits/absgap", 1e-6 * worth)
    loss, spent, shares = 0, 0, []
    for i, price in enumerate(prices):
        lots = [(worth * size / price, rate) for owner, size, rate in zip(*(account[name] for name in ("owners", "sizes", "rates"))) if owner == i]
        most, held = int(worth * (account["benchmark"][i] + 0.25) / price), round(sum(size for size, _ in lots))
        buys, sells = model.addVar(vtype="B"), model.addVar(vtype="B")
        bought, sold = model.addVar(vtype="I", ub=most), model.addVar(vtype="I", ub=held)
        parts = [model.addVar(ub=size) for size, _ in lots]
        model.addConss([buys + sells <= 1, bought <= most * buys, sold <= held * sells, sold == pyscipopt.quicksum(parts)])
        paid = cost * price * (bought + sold) + fee * (buys + sells)
        loss += paid + pyscipopt.quicksum(price * rate * part for (_, rate), part in zip(lots, parts))
        spent += paid + price * (bought - sold)
        shares.append(bought - sold)
    model.addCons(spent <= worth * account["cash"])
    for line in np.sqrt(weight / worth / 2) * np.vstack([np.diag(np.sqrt(specific)), loadings.T]):
        root, square = model.addVar(lb=None), model.addVar()
        model.addCons(root == pyscipopt.quicksum(line[i] * (offsets[i] + prices[i] * shares[i]) for i in np.flatnonzero(line)))
        model.addCons(square >= root * root)
        loss += square
    model.setObjective(loss)
    model.optimize()
    return model.getSolvingTime(), np.array([round(model.getVal(own)) for own in shares]) * prices / worth


with threadpool_limits(1):
    results = map({"clarabel": relax_and_round, "scip": prove}[task], accounts)
    print(json.dumps([{"name": task, "ms": 1000 * time, "answer": trades.tolist()} for time, trades in results]))
