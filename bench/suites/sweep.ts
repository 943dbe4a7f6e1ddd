/** The time of every job. There are no peers: read it for costs that grow too fast. */
import * as crossfolio from "../../dist/index.js";
import { formatMs, measure } from "../harness.ts";
import { jobsOf, sweptMarkets } from "../jobs.ts";

const markets = sweptMarkets();
console.log(`| Work | ${[...markets.keys()].join(" | ")} |`);
for (const [work, mostAssets, prepare] of jobsOf(crossfolio)) {
  const cells: string[] = [];
  for (const market of markets.values())
    cells.push(market.assets.length > mostAssets ? "" : formatMs((await measure(prepare(market), 60)).ms));
  console.log(`| ${work} | ${cells.join(" | ")} |`);
}
