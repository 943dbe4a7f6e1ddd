/** A portfolio as the rows of a CSV file, with every digit. */
import type { Cell } from "../csv/write.ts";
import type { PortfolioOutcome } from "./outcome.ts";

export function portfolioRecords({ assets, portfolio, frontier, orders }: PortfolioOutcome): Cell[][] {
  if (frontier) {
    const figures = [
      "mean",
      "volatility",
      "sharpe",
      ...(portfolio.risk === undefined ? [] : (["risk", "ratio"] as const)),
    ] as const;
    return [
      [...figures, ...assets],
      ...frontier.map((point) => [...figures.map((figure) => point[figure]), ...point.weights]),
    ];
  }
  const columns = {
    weight: portfolio.weights,
    ...(orders && {
      price: orders.prices,
      shares: orders.shares,
      trade: orders.trades,
      achieved: orders.weights,
    }),
  };
  return [
    ["asset", ...Object.keys(columns)],
    ...assets.map((asset, i) => [asset, ...Object.values(columns).map((column) => column[i])]),
  ];
}
