/** The fastest ways that we found to get the same answers from jax-js and HiGHS. */
import { createRequire } from "node:module";
import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";
import type { Table } from "../../dist/index.js";
import { meanOf, normalize, type PlainMoments } from "./plain.ts";

const highs = await createRequire(import.meta.url)("highs")();
await init("wasm");
defaultDevice("wasm");

const gram = jit((columns: np.Array) => np.matmul(columns.ref, columns.transpose()));

/** In float32, which is where jax-js is fastest. */
export function jaxMoments(table: Table): PlainMoments {
  const n = table.assets.length;
  const rows = table.values.length / n;
  const { values } = table;
  const mean = meanOf(table, 0, rows);
  const columns = new Float32Array(n * rows);
  for (let t = 0; t < rows; t++)
    for (let i = 0; i < n; i++) columns[i * rows + t] = values[t * n + i] - mean[i];
  const covariance = new Float64Array(gram(np.array(columns, { shape: [n, rows] })).dataSync());
  for (let i = 0; i < covariance.length; i++) covariance[i] /= rows - 1;
  return { mean, covariance };
}

export interface Row {
  columns: number[];
  values: number[];
  low: number;
  high: number;
}

/** HiGHS stalls on entries as small as daily covariances. */
const HIGHS_SCALE = 1e4;

/** Minimises yᵀΣy/2 - gainᵀy over y from 0 to `cap` within the rows. Columns past the covariance's have no curvature. */
export function highsSolve(
  covariance: Float64Array,
  gain: Float64Array,
  rows: readonly Row[] = [],
  cap = highs.infinity,
): Float64Array {
  const n = Math.sqrt(covariance.length);
  const numCols = gain.length;
  const starts = new Int32Array(numCols + 1);
  const indices = new Int32Array((n * (n + 1)) / 2);
  const values = new Float64Array(indices.length);
  for (let j = 0, at = 0; j < numCols; starts[++j] = at) {
    for (let i = j; i < n; i++, at++) {
      indices[at] = i;
      values[at] = HIGHS_SCALE * covariance[j * n + i];
    }
  }
  const rowStarts = [0];
  for (const { columns } of rows) rowStarts.push(rowStarts[rowStarts.length - 1] + columns.length);
  const model = highs.createModel({
    numCols,
    numRows: rows.length,
    colCost: gain.map((value) => -HIGHS_SCALE * value),
    colLower: new Float64Array(numCols),
    colUpper: new Float64Array(numCols).fill(cap),
    rowLower: rows.map(({ low }) => Math.max(low, -highs.infinity)),
    rowUpper: rows.map(({ high }) => high),
    matrix: {
      format: "csr",
      numRows: rows.length,
      numCols,
      starts: rowStarts,
      indices: rows.flatMap((row) => row.columns),
      values: rows.flatMap((row) => row.values),
    },
    hessian: { format: "triangular", dimension: numCols, starts, indices, values },
  });
  try {
    model.options.set("output_flag", false);
    model.run();
    return model.getSolution().colValue;
  } finally {
    model.dispose();
  }
}

/** The row limits nothing, but makes HiGHS start from a vertex: eight times faster where few assets are held. */
export function highsMaxSharpe({ mean, covariance }: PlainMoments, fromVertex = true): Float64Array {
  const columns = [...mean.keys()];
  const idle: Row = { columns, values: columns.map(() => 1), low: 0, high: 1e9 };
  return normalize(highsSolve(covariance, mean, fromVertex ? [idle] : []));
}
