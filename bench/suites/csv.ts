/** Reading a file, with all its checks, against papaparse merely splitting the same file into text cells. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Papa from "papaparse";
import { readReturns } from "../../dist/csv/index.js";
import { race, reportRatio } from "../harness.ts";
import { readData, simulatedPrices } from "../markets.ts";

const UNIVERSE = "us/all_prices.csv.gz";
const MEMORY_LIMIT_MB = 600;

/** Row by row with nothing to guess or keep, which is several times faster than its default. */
function countCells(text: string): number {
  let cells = 0;
  Papa.parse<string[]>(text, {
    delimiter: ",",
    newline: "\n",
    fastMode: true,
    step({ data }) {
      cells += data.length - 1;
    },
  });
  return cells;
}

/** Each side answers with the number of cells beside the dates, the header's included. */
async function raceSplit(work: string, textOf: () => string): Promise<void> {
  await race({
    work,
    ours() {
      const { values, assets } = readReturns(textOf());
      return values.length + 2 * assets.length;
    },
    peers: {
      "papaparse, streaming rows and keeping none": () => countCells(textOf()),
      "papaparse, its ordinary call": () =>
        Papa.parse<string[]>(textOf()).data.reduce((cells, row) => cells + row.length - 1, 0),
    },
    gap: (ours, theirs) => Math.abs(ours - theirs),
  });
}

/** In a process of its own, so that nothing else counts towards the peak. */
function peakMegabytes(path: string): number {
  const script = `
    import { readFileSync } from "node:fs";
    import { gunzipSync } from "node:zlib";
    const { readReturns } = await import(process.argv[1]);
    readReturns(new TextDecoder().decode(gunzipSync(readFileSync(process.argv[2]))));
    console.log(process.resourceUsage().maxRSS / 1024);`;
  const entry = new URL("../../dist/csv/index.js", import.meta.url).href;
  return Number(execFileSync(process.execPath, ["--input-type=module", "-e", script, entry, path]));
}

const universe = readData(UNIVERSE);
if (universe !== undefined) {
  const path = join(process.env.CROSSFOLIO_DATA as string, UNIVERSE);
  const peak = peakMegabytes(path);
  reportRatio(
    `${MEMORY_LIMIT_MB} MB over the peak memory for 10 million prices`,
    MEMORY_LIMIT_MB / peak,
    1,
    `${peak.toFixed(0)} MB`,
  );
  const packed = readFileSync(path);
  await raceSplit("10 million prices, from the gzip file", () => gunzipSync(packed).toString());
  await raceSplit("10 million prices, from text", () => universe);
}
for (const [assets, periods] of [
  [5, 500],
  [100, 1260],
]) {
  const text = simulatedPrices(assets, periods);
  await raceSplit(`Prices, ${assets}x${periods}, from text`, () => text);
}
