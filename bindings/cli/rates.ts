/** Risk-free rates that vary by date. */

import { meanOf, resolveRiskFree } from "../backtest/risk-free.ts";
import { isPercentLabel } from "../csv/labels.ts";
import { resample } from "../csv/periods.ts";
import { readTable } from "../csv/read.ts";
import type { CsvTable } from "../csv/types.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { checkRateUnit } from "../data/rates.ts";
import { percent } from "../views/format.ts";
import { labelOf, readFile, type TextFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import { type Markets, riskFreeOf, yearLength } from "./markets.ts";
import { type Log, usageError } from "./terminal.ts";

function readColumn(
  { text, column: own = [], dateOrder, decimal }: TextFile,
  { riskFreeColumn }: Flags,
): CsvTable {
  const [wanted, ...others] = new Set([...own, ...(riskFreeColumn === undefined ? [] : [riskFreeColumn])]);
  if (others.length > 0) throw usageError("the rates are one column: name it once");
  const read = (column: string | undefined): CsvTable => readTable(text, { column, dateOrder, decimal });
  const table = read(wanted);
  if (table.warnings.some(({ code }) => code === "risk-free-column")) return read("RF");
  if (table.assets.length === 1) return table;
  const fix = `choose one of ${listNames(table.assets)} with --risk-free-column`;
  throw new CrossfolioError("ambiguous-column", `several columns may hold the rates: ${fix}`);
}

/** The rate per period that the flags give: one for all of the target's rows, or one for each. */
export async function readRates(flags: Flags, markets: Markets, log: Log): Promise<number | Float64Array> {
  const { riskFreeFile: path, riskFreeUnit: unit } = flags;
  if (path === undefined) {
    if ((unit ?? flags.riskFreeColumn) === undefined) return riskFreeOf(flags, markets);
    throw usageError("--risk-free-unit and --risk-free-column have no meaning without --risk-free-file");
  }
  if (unit === undefined) {
    const units = "yearly (0.04), yearly-percent (4.0), period or period-percent (Kenneth French's RF)";
    throw usageError(`say how ${labelOf(path)} quotes its rates, with --risk-free-unit: ${units}`);
  }
  return readFile(path, flags, (file) => {
    const { values, assets, dates, hasPercentSigns, warnings } = readColumn(file, flags);
    if (isPercentLabel(assets[0]) && !hasPercentSigns && !unit.endsWith("percent"))
      throw new CrossfolioError("unit", `${assets[0]} is in percent: set --risk-free-unit ${unit}-percent`);
    const year = yearLength(markets, "riskFreeFile");
    const filled = {
      values: values.filter((rate) => !Number.isNaN(rate)),
      dates: dates?.filter((_, row) => !Number.isNaN(values[row])),
      assets,
    };
    const isYearly = unit.startsWith("yearly");
    const scale = (unit.endsWith("percent") && !hasPercentSigns ? 100 : 1) * (isYearly ? year : 1);
    const perPeriod = { ...filled, values: filled.values.map((rate) => rate / scale) };
    // A yearly rate is a level, as a price is. Rates per period compound.
    const quoted = flags.frequency ? resample(perPeriod, flags.frequency, isYearly) : perPeriod;
    const rates = resolveRiskFree(quoted, markets.target) as Float64Array;
    checkRateUnit(
      meanOf(rates),
      year,
      (yearly) => `as ${unit} rates, these are ${yearly} on average: check --risk-free-unit`,
    );
    const average = `${percent(year * meanOf(rates))} a year on average over the target's dates`;
    log.note(`Risk-free rates ${labelOf(path)}: ${assets[0]}, ${average}`);
    log.warn(warnings, labelOf(path));
    return rates;
  });
}
