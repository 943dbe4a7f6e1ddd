/** What `optimize` prints. */
import { rowCount, type Table } from "../../data/table.ts";
import { assess, groupWeights, type PortfolioOutcome } from "../../views/outcome.ts";
import { portfolioView } from "../../views/portfolio.ts";
import { type Formats, paragraphsOf, type Records } from "../output.ts";

function csvOf({ assets, portfolio, frontier, orders }: PortfolioOutcome): Records {
  if (frontier) {
    return [
      ["mean", "volatility", "sharpe", ...assets],
      ...frontier.map(({ mean, volatility, sharpe, weights }) => [mean, volatility, sharpe, ...weights]),
    ];
  }
  const columns = {
    weight: portfolio.weights,
    ...(orders && { price: orders.prices, shares: orders.shares, trade: orders.trades }),
  };
  return [
    ["asset", ...Object.keys(columns)],
    ...assets.map((asset, i) => [asset, ...Object.values(columns).map((column) => column[i])]),
  ];
}

export function portfolioFormats(outcome: PortfolioOutcome & { returns: Table }): Formats {
  const { strategy, assets, returns, portfolio, frontier, orders, datasets, warnings } = outcome;
  return {
    table: () => paragraphsOf(portfolioView(outcome)),
    csv: () => csvOf(outcome),
    json: () => ({
      strategy,
      assets,
      periods: rowCount(returns),
      from: returns.dates?.[0],
      to: returns.dates?.at(-1),
      ...portfolio,
      ...assess(outcome),
      datasets: portfolio.datasetWeights && datasets,
      groups: groupWeights(outcome),
      orders,
      frontier,
      warnings,
    }),
  };
}
