import { describe, expect, test } from "vitest";
import { join, readReturns, toReturns } from "../../bindings/csv/index.ts";
import { datesEvery, monthEnds, weekdays } from "../support/dates.ts";
import { expectClose, expectError } from "../support/expect.ts";

const NAN = Number.NaN;

/** A column a string, in which "." is a gap. Every price grows by 1% a row, traded or not. */
function pricesOf(columns, dates = weekdays(columns[0].length)) {
  const values = dates.flatMap((_, row) =>
    columns.map((cells) => (cells[row] === "." ? NAN : 100 * 1.01 ** row)),
  );
  return { values: Float64Array.from(values), assets: columns.map((_, at) => "ABCDE"[at]), dates };
}
/** For each asset, how many rows each return spans, or "." for NaN. */
const spansOf = ({ values, assets }) =>
  assets.map((_, column) =>
    [...values]
      .filter((_, at) => at % assets.length === column)
      .map((value) =>
        Number.isNaN(value) ? "." : Math.round(Math.log1p(value) / Math.log(1.01)).toString(36),
      )
      .join(""),
  );
const keep = (columns, dates?) => toReturns(pricesOf(columns, dates), { missing: "keep" });

describe("keep", () => {
  test("a missing price is no trade, and changes no other asset", () => {
    const returns = keep(["xxxxxx", "xxxxxx", "x..xxx", "..xxx."]);
    expect(spansOf(returns)).toEqual(["11111", "11111", "..311", "..11."]);
    expect(returns.warnings).toEqual([]);
  });

  test("a row goes if at most half of the live assets have a value", () => {
    const returns = keep(["xxxxx", "xxxxx", "xx.x.", "xx.x."]);
    expect(spansOf(returns)).toEqual(["12", "12", "12", "12"]);
    expect(returns).toMatchObject({ lostRows: 2, warnings: [{ code: "rows-lost" }] });
  });

  test("assets that have ended close no day", () =>
    expect(keep(["x".repeat(16), "xxx".padEnd(16, ".")]).dates).toEqual(
      weekdays(16).toSpliced(3, 9).slice(1),
    ));

  test("a weekend goes if any live asset rests, also at the start", () => {
    const [coin, stock] = ["x".repeat(16), "..xxxxx..xxxxx.."];
    const returns = keep([coin, coin, stock], datesEvery(1, 21).slice(5));
    expect(spansOf(returns)).toEqual(Array(3).fill("111131111"));
  });

  test("a holiday at the start costs no stock its place", () => {
    const table = pricesOf(["x".repeat(12), ...Array(2).fill(".".padEnd(12, "x"))]);
    expect(toReturns(table, { missing: "drop-assets" }).assets).toEqual(["A", "B", "C"]);
  });

  test("an asset of another frequency is refused", () => {
    const daily = "x".repeat(100);
    for (const others of [[daily], [daily, daily]]) {
      const columns = [...others, "....x".repeat(20)];
      expectError(
        () => keep(columns),
        "frequency",
        /lacks 76 of the 96 rows.*missing: "drop-rows".*frequency/,
      );
      expect(toReturns(pricesOf(columns)).dates).toHaveLength(19);
      expect(toReturns(pricesOf(columns), { missing: "keep", frequency: "weekly" }).dates).toHaveLength(19);
    }
    expectError(() => keep([daily, daily, "x".padStart(20, ".").repeat(5)]), "frequency", /C .*monthly/);
    expect(keep([daily, daily, "x".repeat(80) + "....x".repeat(4)]).dates).toHaveLength(99);
  });
});

describe("drop-rows", () => {
  const full = "x".repeat(20);
  test.each([
    ["xxx..........xxxxxxx", /B has no value after 2018-01-03 until 2018-01-18.*"keep" or "drop-assets"/],
    ["xxxxxxxxxx..........", /B has no value after 2018-01-12,/],
  ])("refuses the break in %s", (cells, message) =>
    expectError(() => toReturns(pricesOf([full, cells])), "break", message),
  );

  test("takes a late start, a shorter gap, and a break before all have started", () => {
    expect(spansOf(toReturns(pricesOf([full, "...xx.........xxxxxx"])))[0]).toBe("1a11111");
    expect(toReturns(pricesOf(["x...........xxxxxxxx", "..............xxxxxx"])).dates).toHaveLength(5);
  });

  test("two monthly rows are a break", () =>
    expectError(() => toReturns(pricesOf(["xxxxxxxx", "xxx..xxx"], monthEnds(8))), "break"));
});

test.each(["keep", "drop-rows", "drop-assets"])(
  "from returns, %s compounds a dropped row into the next",
  (missing) => {
    const text = "A,B\n0.1,0.1\n-0.5,\n-0.2,\n0.5,-0.1\n0.3,";
    expectClose(readReturns(text, { input: "returns", missing }).values, [
      0.1,
      0.1,
      0.5 * 0.8 * 1.5 - 1,
      -0.1,
    ]);
  },
);

test("rows before a late listing are not compounded into its first", () =>
  expectClose(readReturns("A,B\n0.5,\n-0.1,0.2", { input: "returns" }).values, [-0.1, 0.2]));

describe("frequency", () => {
  const prices = pricesOf(["x".repeat(90), "xxxx.".repeat(18)]);

  test("takes each asset's last price of a week, dated at its last row", () => {
    const weekly = toReturns(prices, { frequency: "weekly" });
    expect([spansOf(weekly), weekly.dates?.[0]]).toEqual([Array(2).fill("5".repeat(17)), "2018-01-12"]);
  });

  test("compounds returns, and leaves out months that are not whole", () => {
    const daily = toReturns(pricesOf(["x".repeat(104)], weekdays(114).slice(10)));
    const monthly = toReturns(daily, { frequency: "monthly" });
    expect(monthly.dates).toEqual(["2018-02-28", "2018-03-30", "2018-04-30", "2018-05-31"]);
    expectClose(
      monthly.values,
      [20, 22, 21, 23].map((days) => 1.01 ** days - 1),
    );
    expect(monthly.warnings).toMatchObject([{ code: "partial-period" }]);
  });

  test("lines up tables of several frequencies, unless a week's date leaves its end open", () => {
    const weekly = (first) => ({
      ...pricesOf(
        ["x".repeat(18)],
        datesEvery(1, 140)
          .filter((_, day) => day % 7 === first)
          .slice(0, 18),
      ),
      assets: ["W"],
    });
    expectError(() => join([prices, weekly(0)]), "frequency", /daily.*weekly.*frequency: /);
    const options = { frequency: "weekly" };
    expect(spansOf(toReturns(join([prices, weekly(0)], options), options))[2]).toBe("1".repeat(17));
    expectError(() => join([prices, weekly(6)], options), "frequency", /Sunday/);
  });

  test("cannot make rows finer, or do without dates", () => {
    expectError(
      () => toReturns(pricesOf(["xxxx"], monthEnds(4)), { frequency: "weekly" }),
      "frequency",
      /monthly/,
    );
    expectError(
      () => toReturns({ ...prices, dates: undefined }, { frequency: "weekly" }),
      "date",
      /frequency/,
    );
  });
});
