/** Simulated files, which go the same way as a user's. */
import { type Cell, writeCsv } from "../../bindings/csv/write.ts";
import { Random } from "../../bindings/data/random.ts";
import type { Upload, Uploads } from "./messages.ts";

const NAMES =
  "Alder Ash Aspen Beech Birch Cedar Elm Fir Hazel Holly Larch Lime Maple Oak Pine Poplar Rowan Spruce Willow Yew".split(
    " ",
  );
const SHARES = { Alder: 400, Beech: 250, Cedar: 300, Fir: 150, Holly: 500, Maple: 200, Oak: 350, Yew: 100 };
const SECTORS = 4;
const DAYS = 750;

const weekday = (index: number): string =>
  new Date(Date.UTC(2021, 0, 4 + 7 * Math.floor(index / 5) + (index % 5))).toISOString().slice(0, 10);

/** Prices that follow the market, a sector and their own news. @param tilt - -1 turns the order of the means around. */
function pricesOf(seed: number, tilt: 1 | -1): string[][] {
  const random = new Random(seed);
  const prices = NAMES.map((_, i) => 20 + ((37 * i) % 80));
  const rows = Array.from({ length: DAYS + 1 }, (_, day) => {
    const market = 0.007 * random.normal();
    const sectors = Array.from({ length: SECTORS }, () => 0.005 * random.normal());
    for (const i of prices.keys()) {
      const mean = 0.0001 + 0.0001 * tilt * (((7 * i) % 11) - 5);
      prices[i] *= 1 + mean + market + sectors[i % SECTORS] + (0.008 + 0.002 * (i % 5)) * random.normal();
    }
    return [weekday(day), ...prices.map((price) => price.toFixed(2))];
  });
  return [["Date", ...NAMES], ...rows];
}

/** Each position was bought in two halves: one long ago, and one within the year. */
const lotsAt = (prices: string[][]): Cell[][] => [
  ["asset", "shares", "cost", "date"],
  ...Object.entries(SHARES).flatMap(([asset, shares], i) =>
    [prices[30 + 40 * i], prices[DAYS - 220 + 20 * i]].map((row) => [
      asset,
      shares / 2,
      row[1 + NAMES.indexOf(asset)],
      row[0],
    ]),
  ),
];

const uploadOf = (name: string, rows: Cell[][]): Upload => ({
  id: -1,
  file: new File([writeCsv(rows)], name),
  reading: {},
});

export const DEMO_NOTE =
  "These are simulated prices of 20 stocks, an account that holds 8, and a benchmark of equal weights. Two sources share their means, and one misleads.";

export const demoUploads = (): Uploads => ({
  target: [uploadOf("stocks.csv", pricesOf(1, 1))],
  sources: [
    uploadOf("alike-1.csv", pricesOf(2, 1)),
    uploadOf("alike-2.csv", pricesOf(3, 1)),
    uploadOf("misleading.csv", pricesOf(4, -1)),
  ],
  holdings: [uploadOf("account.csv", lotsAt(pricesOf(1, 1)))],
  benchmark: [uploadOf("index.csv", [["asset", "weight"], ...NAMES.map((name) => [name, 1 / NAMES.length])])],
});
