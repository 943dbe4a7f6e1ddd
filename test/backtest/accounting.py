"""Writes test/golden/accounting.json: an account in money and positions, which shares no code with the backtest.

A levered long-short book is rebalanced weekly to weights that change once. One stock stops trading and is delisted.
"""
import json
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

ROWS, FIRST, EVERY, ENDS, BREAK = 60, 10, 5, 27, 10
random = np.random.default_rng(5)
returns = np.round(random.normal(0.001, 0.02, (ROWS, 4)), 4)
returns[ENDS:, 1] = np.nan
risk_free = np.round(random.uniform(0, 0.0003, ROWS), 6)
# Each is known with the return of its row.
weights = {0: np.array([0.9, 0.5, -0.3, 0.2]), 22: np.array([0.7, 0.6, 0.4, -0.4])}
borrow = {0: np.array([1, 1, 2, 3]) * 1e-4, 33: np.array([1, 1, 5, 9]) * 1e-4}
spread, buy, sell, margin = np.array([1, 2, 3, 4]) * 1e-3, 0.005, 0.0002, 0.0004
impact = np.array([0.01, 0.02, 0.03, 0.005])
capital, flows = 1000.0, {12: 300.0, 24: -450.0, 43: 80.0}


def known(table, row):
    return table[max(at for at in table if at < row)]


positions, cash = np.zeros(4), capital
paid = dict.fromkeys(["tradingCost", "buyCost", "sellCost", "impact", "borrowCost", "marginRate"], 0.0)
held, period_returns, values = [], [], []
for row in range(FIRST, ROWS):
    start = cash + positions.sum()
    if (row - FIRST) % EVERY == 0:
        now, target = positions / start, known(weights, row).copy()
        missing = row - ENDS
        if missing >= BREAK:
            target[1] = 0
        elif missing > 0:
            # Without a price it keeps its weight, and the other long positions make up the total.
            longs = (target > 0) & (np.arange(4) != 1)
            target[longs] *= 1 + (target[1] - now[1]) / target[longs].sum()
            target[1] = now[1]
        trade = target - now
        fees = {
            "tradingCost": spread @ abs(trade),
            "buyCost": buy * trade[trade > 0].sum(),
            "sellCost": -sell * trade[trade < 0].sum(),
            "impact": impact @ abs(trade) ** 1.5,
        }
        for name, fee in fees.items():
            paid[name] += fee
        left = start * (1 - sum(fees.values()))
        positions, cash = left * target, left * (1 - target.sum())
    worth = cash + positions.sum()
    held.append(positions / worth)
    shorts, loan = known(borrow, row) @ np.maximum(-positions, 0), margin * max(-cash, 0)
    paid["borrowCost"] += shorts / worth
    paid["marginRate"] += loan / worth
    cash += cash * risk_free[row] - shorts - loan
    positions = positions * (1 + np.nan_to_num(returns[row]))
    period_returns.append((cash + positions.sum()) / start - 1)
    cash += flows.get(row, 0)
    values.append(cash + positions.sum())


def surplus(rate):
    grown = sum(flow * (1 + rate) ** (ROWS - 1 - row) for row, flow in flows.items())
    return capital * (1 + rate) ** (ROWS - FIRST) + grown - values[-1]


def listed(table):
    return {str(row): own.tolist() for row, own in table.items()}


golden = {
    "given": {
        "returns": [[None if np.isnan(one) else one for one in row] for row in returns],
        "riskFree": risk_free.tolist(),
        "periods": ROWS - FIRST,
        "rebalanceEvery": EVERY,
        "weights": listed(weights),
        "borrowCost": listed(borrow),
        "cost": {"tradingCost": spread.tolist(), "buyCost": buy, "sellCost": sell, "impact": impact.tolist(), "marginRate": margin},
        "capital": capital,
        "flows": flows,
    },
    "weights": np.ravel(held).tolist(),
    "returns": period_returns,
    "values": values,
    "costs": {name: total / (ROWS - FIRST) for name, total in paid.items()},
    "moneyWeighted": brentq(surplus, -0.5, 0.5, xtol=1e-16),
}
(Path(__file__).parent.parent / "golden" / "accounting.json").write_text(json.dumps(golden) + "\n")
