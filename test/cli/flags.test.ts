import { describe, expect, test } from "vitest";
import { program } from "../../bindings/cli/program.ts";
import { MARKETS, scratch } from "./command.ts";

const { json, fails } = scratch({
  ...MARKETS,
  "prices.csv": `Date,AAA,BBB,CCC,DDD
2024-03-18,100,50,20,10
2024-03-19,101,50.2,19.8,10.1
2024-03-20,101.5,51,20.1,9.9
2024-03-21,103,51.1,19.9,9.8
2024-03-22,103.2,51.9,20,10.05
2024-03-25,104,52,19.7,9.9
2024-03-26,105,52.1,19.9,9.7
`,
  "bars.csv": "Date,Open,Close\n2024-03-18,9,10\n2024-03-19,10,11\n2024-03-20,11,11.5\n",
  "both.csv": "Ticker,Sector,Region\nAAA,Tech,US\nBBB,Tech,EU\nCCC,Oil,US\nDDD,Oil,EU\n",
  "sector.csv": "Ticker,Sector\nAAA,Tech\nBBB,Tech\nCCC,Oil\nDDD,Oil\n",
  "region.csv": "Ticker,Region\nAAA,US\nBBB,EU\nCCC,US\nDDD,EU\n",
  "others.csv": "Ticker,Sector,Region\nAAA,Other,Other\nBBB,Other,EU\nCCC,Oil,Other\nDDD,Oil,EU\n",
  "first.csv": "asset,min,max\nAAA,,20%\nBBB,,50%\nCCC,5%,\n",
  "second.csv": "asset,min,max\nAAA,,40%\nBBB,,30%\nDDD,15%,\n",
});

describe("repeated limits all apply", () => {
  test.each([
    "--groups both.csv --group-column Sector --group-column Region",
    "--groups sector.csv --groups region.csv",
    "--groups sector.csv --groups both.csv --group-column Region",
  ])("%s", (flags) => {
    const { weights, groups } = json(`optimize prices.csv ${flags} --group-max 60%`);
    const [a, b, c, d] = weights;
    expect(a + b).toBeCloseTo(0.6, 12);
    expect(Math.max(c + d, a + c, b + d)).toBeLessThan(0.6 + 1e-12);
    expect(groups.map(({ name }) => name)).toEqual(["Tech", "Oil", "US", "EU"]);
  });

  test("groups of one name are told apart, and a limit for the name holds for each", () => {
    const line = "optimize prices.csv --groups others.csv --group-column Sector --group-column Region";
    expect(json(`${line} --group-max other=30%`).groups).toMatchObject([
      { name: "Other (Sector)", max: 0.3 },
      { name: "Other (Region)", max: 0.3 },
    ]);
  });

  test("a column that no file has is refused", () => {
    fails(
      "optimize prices.csv --groups sector.csv --groups region.csv --group-column Size --group-max 60%",
      1,
      /Size/,
    );
  });

  test("of two files of bounds, the tighter bound holds", () => {
    const [a, b, c, d] = json("optimize prices.csv --bounds first.csv --bounds second.csv").weights;
    expect([a, b]).toEqual([0.2, 0.3]);
    expect(c).toBeGreaterThanOrEqual(0.05);
    expect(d).toBeGreaterThanOrEqual(0.15);
  });
});

describe("a flag that is given twice loses nothing in silence", () => {
  const SAMPLES = [
    ["2", "4"],
    ["1%", "2%"],
    ["40", "50"],
    ["dmy", "mdy"],
    [".", ","],
    ["A,B", "C,D"],
    ["2024-01-02", "2024-01-03"],
  ];
  const parses = (option, text) => {
    try {
      return option.parseArg(text, undefined) !== undefined;
    } catch {
      return false;
    }
  };
  const options = program().commands.flatMap((command) =>
    command.options.filter(({ required }) => required).map((option) => [command.name(), option.long, option]),
  );

  test.each(options)("%s %s", (_command, _flag, option) => {
    const [first, second] =
      option.argChoices ?? SAMPLES.find((pair) => pair.every((text) => parses(option, text)));
    const earlier = option.parseArg(first, undefined);
    const twice = () => option.parseArg(second, earlier);
    if (Array.isArray(earlier)) expect(twice()).toEqual([...earlier, ...option.parseArg(second, undefined)]);
    else expect(twice).toThrow(/given before/);
  });

  test("a price column that no file takes is named", () => {
    expect(json("optimize bars.csv --column Close --column Open").warnings).toContainEqual({
      code: "unused-column",
      message: expect.stringContaining("--column Open"),
    });
  });

  test("through the command", () => {
    fails("optimize target.csv --max-weight 30% --max-weight 40%", 2, /--max-weight.*given before/);
    fails("optimize target.csv --groups sectors.csv --group-max 50% --group-max 60%", 2, /both 0.5 and 0.6/);
    fails("optimize target.csv --groups sectors.csv --group-max Oil=50% --group-max oil=60%", 2, /Oil both/);
    expect(json("optimize target.csv --max-weight 30% --max-weight 0.3").weights).toContain(0.3);
  });
});

test.each([
  ["backtest target.csv --periods 9 --cost 10", /10bp/],
  ["optimize target.csv --trading-cost 10", /10bp/],
  ["optimize target.csv --max-leverage 160", /160%/],
  ["optimize target.csv --budget 0,98", /0\.98/],
])("%s names the unit that is likely meant", (line, message) => {
  fails(line, 2, message);
});
