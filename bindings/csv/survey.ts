import { rowCount, type Table } from "../data/table.ts";

/** What one pass over a table tells of each asset. */
export interface Survey {
  gaps: Int32Array;
  least: Float64Array;
  most: Float64Array;
}

export function survey({ values, assets }: Table): Survey {
  const width = assets.length;
  const gaps = new Int32Array(width);
  const least = new Float64Array(width).fill(Infinity);
  const most = new Float64Array(width).fill(-Infinity);
  for (let start = 0; start < values.length; start += width) {
    for (let asset = 0; asset < width; asset++) {
      const value = values[start + asset];
      if (value >= least[asset] && value <= most[asset]) continue;
      if (Number.isNaN(value)) gaps[asset]++;
      if (value < least[asset]) least[asset] = value;
      if (value > most[asset]) most[asset] = value;
    }
  }
  return { gaps, least, most };
}

/** The rows that hold any value. A blank one is a holiday or the date of a dividend, and no period. */
export function filledRows(table: Table): number[] {
  const { values, assets } = table;
  const rows: number[] = [];
  for (let row = 0, count = rowCount(table); row < count; row++) {
    const end = (row + 1) * assets.length;
    let at = row * assets.length;
    while (at < end && Number.isNaN(values[at])) at++;
    if (at < end) rows.push(row);
  }
  return rows;
}
