/** The walkthrough shows what its commands print on the real files. */
import { expect, test } from "vitest";
import { scratch } from "./cli/command.ts";
import { readData } from "./support/data.ts";
import { blocksOf, commandsOf } from "./support/manual.ts";

const PAGE = "docs/walkthrough.md";
const { succeeds } = scratch({
  "prices.csv": readData("us/sp500_prices.csv.gz"),
  "sectors.csv": readData("us/sp500_sectors.csv"),
  "holdings.csv": "Symbol,Quantity\nAAPL,300\nMSFT,120\nXOM,400\nJPM,200\nKO,500\n",
});
const shown = blocksOf(PAGE, "text");

test.each(commandsOf(PAGE).map((line, step) => [line, shown[step]]))("crossfolio %s", (line, excerpts) => {
  const { stdout } = succeeds(line);
  for (const excerpt of excerpts.trim().split("\n\n")) expect(stdout).toContain(excerpt);
});
