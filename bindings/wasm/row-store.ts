/** The rows that the workspaces of a run weigh, inside its job. */
import type { Selection, Table } from "../data/table.ts";
import { appendSeries } from "../problem/series.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import type { CoreJob } from "./core.ts";

/** Keeps one table at the start of memory, which outlives a release, so that it is copied in once for all its selections. */
export class RowStore {
  readonly #job: CoreJob;
  #whole: Table | undefined;
  #firstRow = 0;
  #address = NONE;
  /** Rows are copied in when first asked for, as some strategies never look. */
  #copiedEnd = 0;
  #loaded: { selection: Selection; address: Doubles } | undefined;

  constructor(job: CoreJob) {
    this.#job = job;
  }

  /**
   * Releases all else that the job holds.
   * @param next - Of the same table at each call, and never from an earlier row.
   * @param end - The row before which all selections end.
   */
  restart(next: Selection, end: number): void {
    const { whole, firstRow, columns } = next;
    this.#job.release();
    this.#loaded = undefined;
    if (!this.#whole) {
      if (columns.length === whole.assets.length) return;
      this.#whole = whole;
      this.#firstRow = this.#copiedEnd = firstRow;
    }
    this.#address = this.#job.reserve(Float64Array, (end - this.#firstRow) * whole.assets.length);
  }

  /**
   * Kernels must only read the rows, which a workspace's models share.
   * @param series - A benchmark's returns, which become one more column.
   */
  load(selection: Selection, series?: Float64Array): Doubles {
    const job = this.#job;
    const n = selection.columns.length;
    const isStored = selection.whole === this.#whole && !selection.isCut;
    if (!series && !isStored) return job.share(selection.table.values);
    if (!series && selection === this.#loaded?.selection) return this.#loaded.address;
    const length = (selection.endRow - selection.firstRow) * (series ? n + 1 : n);
    const address = job.reserve(Float64Array, length);
    if (isStored) this.#gather(address, selection);
    else job.write(address, selection.table.values);
    if (series) appendSeries(job.view(Float64Array, address, length), n, series);
    else this.#loaded = { selection, address };
    return address;
  }

  #gather(out: Doubles, { whole, firstRow, endRow, columns }: Selection): void {
    const [job, width] = [this.#job, whole.assets.length];
    const addressOf = (row: number): Doubles => advance(this.#address, (row - this.#firstRow) * width);
    const from = Math.max(firstRow, this.#copiedEnd);
    if (from < endRow) job.write(addressOf(from), whole.values.subarray(from * width, endRow * width));
    this.#copiedEnd = Math.max(from, endRow);
    const places = job.put(Int32Array, columns);
    job.kernels.gatherColumns(out, addressOf(firstRow), endRow - firstRow, width, places, columns.length);
  }
}
