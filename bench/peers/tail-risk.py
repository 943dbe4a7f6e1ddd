"""Times HiGHS on the dual program of a risk. Reads row-major doubles on standard input, and prints JSON."""

import json
import sys

import highspy
import numpy as np
from scipy import sparse
from timing import read_doubles, timed

TAIL = 0.05
# A price with bounds spares the dual simplex method its first phase.
LARGEST_RISK = 1
# The fastest that we found: presolve, scaling, other pricing and the interior point all take longer.
OPTIONS = {"output_flag": False, "threads": 1, "presolve": "off", "simplex_scale_strategy": 0}


def dual_program(risk, returns):
    """Maximises a price that no asset's weighted loss is under. The multipliers of those rows are the portfolio."""
    rows, assets = returns.shape
    if risk == "mad":
        returns = returns - returns.mean(axis=0)
    losses, price = sparse.csc_array(returns.T), sparse.csc_array(np.ones((assets, 1)))
    total, cap = sparse.csc_array(np.ones((1, rows))), np.full(rows, 1 / (TAIL * rows))
    if risk == "mad":
        return [[losses, price]], np.full(rows, 2 / rows), False
    if risk == "cvar":
        return [[losses, price], [total, None]], cap, True
    # A row's weight exceeds the next one's by at most the weight of its drawdown.
    steps = sparse.eye_array(rows) - sparse.eye_array(rows, k=1)
    blocks = [[losses, None, price], [steps, -sparse.eye_array(rows), None], [None, total, None]]
    return blocks, np.r_[np.full(rows, np.inf), cap], True


def solve(matrix, caps, ends_with_total):
    height, width = matrix.shape
    lower, upper = np.full(height, -np.inf), np.zeros(height)
    if ends_with_total:
        lower[-1] = upper[-1] = 1
    highs = highspy.Highs()
    for name, value in OPTIONS.items():
        highs.setOptionValue(name, value)
    columns = np.r_[np.zeros(width - 1), -1], np.r_[np.zeros(width - 1), -LARGEST_RISK], np.r_[caps, LARGEST_RISK]
    entries = matrix.indptr, matrix.indices, matrix.data
    highs.passModel(width, height, matrix.nnz, 1, 1, 0, *columns, lower, upper, *entries, np.zeros(width, np.int32))
    highs.run()
    return -highs.getObjectiveValue()


risk, assets = sys.argv[1], int(sys.argv[2])
blocks, caps, ends_with_total = dual_program(risk, read_doubles().reshape(-1, assets))
matrix = sparse.block_array(blocks, format="csc")
name = f"HiGHS {highspy.Highs().version()}"
print(json.dumps(timed(name, lambda: solve(matrix, caps, ends_with_total), runs=1 if risk == "cdar" else 3)))
