/** The dual programs of `tail-risk.py`, for the build of HiGHS on npm. */
import { createRequire } from "node:module";
import type { Table } from "../../dist/index.js";
import { meanOf } from "./plain.ts";

const highs = await createRequire(import.meta.url)("highs")();
const TAIL = 0.05;
const OPTIONS = { output_flag: false, presolve: "off", simplex_scale_strategy: 0 };

export type LinearRisk = "cvar" | "cdar" | "mad";

interface Column {
  entries: [row: number, value: number][];
  cap: number;
}

/** The rows are the assets, then for CDaR one a period, and last the total of the weights. */
function columnsOf(risk: LinearRisk, table: Table): Column[] {
  const n = table.assets.length;
  const periods = Array.from({ length: table.values.length / n }, (_, t) => t);
  const centre = risk === "mad" ? meanOf(table, 0, periods.length) : new Float64Array(n);
  const cap = (risk === "mad" ? 2 : 1 / TAIL) / periods.length;
  const losses = (t: number): Column["entries"] =>
    table.assets.map((_, i) => [i, table.values[t * n + i] - centre[i]]);
  if (risk === "mad") return periods.map((t) => ({ entries: losses(t), cap }));
  if (risk === "cvar") return periods.map((t) => ({ entries: [...losses(t), [n, 1]], cap }));
  const weights = periods.map((t): Column => {
    const before: Column["entries"] = t > 0 ? [[n + t - 1, -1]] : [];
    return { entries: [...losses(t), ...before, [n + t, 1]], cap: highs.infinity };
  });
  const drawdowns = periods.map(
    (t): Column => ({
      entries: [
        [n + t, -1],
        [n + periods.length, 1],
      ],
      cap,
    }),
  );
  return [...weights, ...drawdowns];
}

/** Builds the program, and returns the function that solves it for the least risk. */
export function highsLeastRisk(risk: LinearRisk, table: Table): () => number {
  const price: Column = { entries: table.assets.map((_, i) => [i, 1]), cap: 1 };
  const columns = [price, ...columnsOf(risk, table)];
  const entries = columns.flatMap((column) => column.entries);
  const [numCols, numRows] = [columns.length, 1 + entries.reduce((last, [row]) => Math.max(last, row), 0)];
  const starts = new Int32Array(numCols + 1);
  for (const [at, column] of columns.entries()) starts[at + 1] = starts[at] + column.entries.length;
  const [rowLower, rowUpper] = [new Float64Array(numRows).fill(-highs.infinity), new Float64Array(numRows)];
  if (risk !== "mad") rowLower[numRows - 1] = rowUpper[numRows - 1] = 1;
  const forPrice = new Float64Array(numCols).fill(-1, 0, 1);
  const program = {
    numCols,
    numRows,
    colCost: forPrice,
    colLower: forPrice,
    colUpper: Float64Array.from(columns, ({ cap }) => cap),
    rowLower,
    rowUpper,
    matrix: {
      format: "csc",
      numRows,
      numCols,
      starts,
      indices: Int32Array.from(entries, ([row]) => row),
      values: Float64Array.from(entries, ([, value]) => value),
    },
  };
  return () => {
    const model = highs.createModel(program);
    try {
      for (const [name, value] of Object.entries(OPTIONS)) model.options.set(name, value);
      model.run();
      return model.getSolution().colValue[0];
    } finally {
      model.dispose();
    }
  };
}
