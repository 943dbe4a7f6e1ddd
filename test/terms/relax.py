"""Writes golden/relax.json: least misses by HiGHS (Clarabel where a limit is curved), then the optimum within them.

Run it with cvxpy, HiGHS and Clarabel: python test/terms/relax.py
"""

import json
from pathlib import Path

import cvxpy as cp
import numpy as np

GOLDEN = Path(__file__).parent.parent / "golden"
ROWS = np.array(json.loads((GOLDEN / "terms.json").read_text())["simulated"]["data"]["rows"])
N = ROWS.shape[1]
MEAN, ROOT = ROWS.mean(axis=0), np.linalg.cholesky(np.cov(ROWS.T)).T
# The solvers lose digits on numbers as small as daily means.
SCALE = 100

HELD = [0.4, 0.3, 0.2, 0.1] + [0] * 10
INDEX = [0.1] * 6 + [0.05] * 8
BETA = [1.4, 1.3, 1.2, 1.1, 1, 0.9, 0.8, 0.7, 1.2, 1, 0.8, 0.6, 1.1, 0.9]
GROUPS = [{"assets": [0, 1], "max": 0.3}, {"assets": [2, 3, 4], "max": 0.2}, {"assets": [10, 11, 12], "min": 0.35}]
STUCK = {"current": HELD, "maxTurnover": 0.4, "groups": GROUPS}
LOW_BETA = [{"loadings": BETA, "max": 0.65}]
CASES = [
    ("minVariance", {**STUCK, "relax": ["maxTurnover", "groups"]}),
    ("minVariance", {**STUCK, "relax": ["groups", "maxTurnover"]}),
    ("meanVariance", {**STUCK, "riskAversion": 5, "tradingCost": 0.002, "impact": 0.01, "horizon": 21, "relax": ["groups"]}),
    ("maxMean", {**STUCK, "exposures": LOW_BETA, "relax": ["exposures", "groups", "maxTurnover"]}),
    ("minVariance", {**STUCK, "exposures": LOW_BETA, "bounds": [0, 0.35], "relax": ["maxTurnover", "groups", "exposures"]}),
    ("minVariance", {"current": HELD, "bounds": [0, 0.15], "maxTurnover": 0.5, "relax": ["bounds"]}),
    ("meanVariance", {"riskAversion": 20, "current": HELD, "bounds": [0, 0.15], "tradeBounds": [-0.1, 0.03], "relax": ["tradeBounds", "bounds"]}),
    ("minTrackingError", {"benchmark": INDEX, "activeBounds": [-0.02, 0.02], "current": HELD, "maxTurnover": 0.6, "relax": ["activeBounds"]}),
    ("minVariance", {"bounds": [0, 0.06], "relax": ["budget"]}),
    ("minVariance", {"bounds": [-0.2, 0.4], "exposures": [{"loadings": BETA, "max": 0.4}], "maxLeverage": 1.2, "relax": ["maxLeverage"]}),
    ("minVariance", {"bounds": [0, 0.3], "minMean": 0.01, "relax": ["minMean"]}),
    ("minRisk", {**STUCK, "relax": ["groups"]}),
    ("maxMean", {"bounds": [0, 0.2], "maxRisk": [{"risk": "cvar", "max": 0.002}], "relax": ["maxRisk"]}),
    ("maxMean", {"current": HELD, "maxTurnover": 0.3, "maxVolatility": 0.005, "relax": ["maxVolatility"]}),
    ("maxMean", {"current": HELD, "maxTurnover": 0.1, "benchmark": INDEX, "maxTrackingError": 0.002, "relax": ["maxTurnover", "maxTrackingError"]}),
    ("minTrackingError", {"groups": GROUPS, "benchmark": INDEX, "maxTrackingError": 0.0001, "relax": ["maxTrackingError"]}),
]


def cvar(w):
    edge = cp.Variable(bounds=[-SCALE, SCALE])
    return edge + cp.sum(cp.pos(-SCALE * ROWS @ w - edge)) / (0.05 * len(ROWS))


def net_mean(w, terms):
    if "horizon" not in terms:
        return MEAN @ w
    sizes = cp.abs(w - terms["current"])
    return MEAN @ w - cp.sum(terms["tradingCost"] * sizes + terms["impact"] * sizes**1.5) / terms["horizon"]


def misses(w, terms):
    """Each term's total miss, and the factor by which that is scaled."""
    outside = lambda level, low, high: cp.sum(cp.pos(low - level) + cp.pos(level - high))
    rows = lambda limits, level: sum(outside(level(own), own.get("min", -10), own.get("max", 10)) for own in limits)
    definitions = {
        "bounds": lambda sides: (outside(w, *sides), 1),
        "activeBounds": lambda sides: (outside(w - terms["benchmark"], *sides), 1),
        "tradeBounds": lambda sides: (outside(w - terms["current"], *sides), 1),
        "budget": lambda total: (cp.abs(cp.sum(w) - total), 1),
        "groups": lambda limits: (rows(limits, lambda own: cp.sum(w[own["assets"]])), 1),
        "exposures": lambda limits: (rows(limits, lambda own: np.array(own["loadings"]) @ w), 1),
        "maxLeverage": lambda most: (cp.pos(cp.norm1(w) - most), 1),
        "maxTurnover": lambda most: (cp.pos(cp.norm1(w - terms["current"]) - most), 1),
        "minMean": lambda least: (cp.pos(SCALE * (least - net_mean(w, terms))), SCALE),
        "maxVolatility": lambda most: (cp.pos(cp.norm(SCALE * ROOT @ w) - SCALE * most), SCALE),
        "maxTrackingError": lambda most: (cp.pos(cp.norm(SCALE * ROOT @ (w - terms["benchmark"])) - SCALE * most), SCALE),
        "maxRisk": lambda limits: (sum(cp.pos(cvar(w) - SCALE * own["max"]) for own in limits), SCALE),
    }
    given = {"bounds": [0, 1], "budget": 1, **terms}
    return {term: define(given[term]) for term, define in definitions.items() if term in given}


def least(loss, limits):
    problem = cp.Problem(cp.Minimize(loss), limits)
    if problem.is_lp():
        return problem.solve(solver=cp.HIGHS)
    return problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)


def solve(call, terms):
    w = cp.Variable(N, bounds=[-10, 10])
    missed, totals = misses(w, terms), {}
    limits = [miss <= 0 for term, (miss, _) in missed.items() if term not in terms["relax"]]
    for term in reversed(terms["relax"]):
        miss, scale = missed[term]
        total = max(0, least(miss, limits))
        totals[term] = total / scale
        limits.append(miss <= total + 1e-10)
    loss, sign = {
        "minVariance": lambda: (cp.norm(SCALE * ROOT @ w), 1),
        "minTrackingError": lambda: (cp.norm(SCALE * ROOT @ (w - terms["benchmark"])), 1),
        "minRisk": lambda: (cvar(w), 1),
        "maxMean": lambda: (-SCALE * net_mean(w, terms), -1),
        "meanVariance": lambda: (SCALE * (terms["riskAversion"] / 2 * cp.sum_squares(ROOT @ w) - net_mean(w, terms)), -1),
    }[call]()
    return {"call": call, "options": terms, "misses": totals, "objective": sign * least(loss, limits) / SCALE}


(GOLDEN / "relax.json").write_text(json.dumps([solve(*case) for case in CASES], separators=(",", ":")) + "\n")
