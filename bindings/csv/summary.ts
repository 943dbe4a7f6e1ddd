import { frequencyOf } from "../data/calendar.ts";
import { listNames } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import { describeDropped, describeLosses } from "./gaps.ts";
import type { CsvTable } from "./types.ts";
import { counted } from "./wording.ts";

const ORIGINS = {
  prices: "prices",
  returns: "returns",
  percent: "returns in percent",
  gross: "gross returns",
};

/**
 * Says what was read: one line for assets, dates, frequency and column, and a second for what gaps
 * cost, if they did. The second line repeats the warnings `rows-lost` and `assets-dropped`.
 * @example summarize(readReturns("A,B\n10,20\n11,21\n12,20")); // "2 assets (A, B), 2 undated returns, from prices"
 */
export function summarize(table: Table & Partial<CsvTable>): string {
  const { assets, dates, input, column, lostRows, droppedAssets } = table;
  const frequency = dates ? frequencyOf(dates)?.name : "undated";
  const noun = [frequency, input ? "return" : "row"].filter(Boolean).join(" ");
  const origin = [input && ORIGINS[input], column && `column ${column}`].filter(Boolean).join(" in ");
  const contents = [
    `${counted(assets.length, "asset")} (${listNames(assets)})`,
    counted(rowCount(table), noun),
    dates && `${dates[0]} to ${dates.at(-1)}`,
    origin && `from ${origin}`,
  ];
  const losses = [lostRows && describeLosses(table), droppedAssets?.length && describeDropped(droppedAssets)];
  return [contents.filter(Boolean).join(", "), losses.filter(Boolean).join("; ")].filter(Boolean).join("\n");
}
