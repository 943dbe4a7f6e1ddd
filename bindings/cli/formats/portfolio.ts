/** What `optimize` prints. */
import { rowCount, type Table } from "../../data/table.ts";
import { factorRisk } from "../../views/factors.ts";
import { exposureLevels } from "../../views/mandate.ts";
import { assess, groupWeights, type PortfolioOutcome } from "../../views/outcome.ts";
import { portfolioView } from "../../views/portfolio.ts";
import { portfolioRecords } from "../../views/records.ts";
import { type Formats, paragraphsOf } from "../output.ts";

export function portfolioFormats(outcome: PortfolioOutcome & { returns: Table }): Formats {
  const { strategy, assets, returns, portfolio, frontier, orders, datasets, warnings } = outcome;
  return {
    table: () => paragraphsOf(portfolioView(outcome)),
    csv: () => portfolioRecords(outcome),
    json: () => ({
      strategy,
      assets,
      periods: rowCount(returns),
      from: returns.dates?.[0],
      to: returns.dates?.at(-1),
      ...portfolio,
      binding: portfolio.binding?.map((limit) => ({ ...limit, scenarioWeights: undefined })),
      scenarioWeights: undefined,
      leastMisses: undefined,
      ...assess(outcome),
      datasets: portfolio.datasetWeights && datasets,
      groups: groupWeights(outcome),
      exposures: exposureLevels(outcome),
      factorRisk: factorRisk(outcome, portfolio.weights),
      orders,
      outlook: outcome.outlook,
      pooled: outcome.pooled,
      frontier,
      warnings,
    }),
  };
}
