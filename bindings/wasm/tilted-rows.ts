import { advance, type Doubles } from "./boundary.ts";
import type { CoreJob } from "./core.ts";

export interface Tilted {
  /** ln mean exp(Σ tiltₖ·seriesₖ). */
  value: number;
  /** Of each series, and of each two series' product, under the probabilities that grow as that exponential. */
  means: number[];
  products: number[][];
}

/** Some series on the same rows, inside a job. */
export class TiltedRows {
  readonly #job: CoreJob;
  readonly #rows: number;
  /** Kernels take rows in pairs. */
  readonly #stride: number;
  /** The probabilities, room to work in, and then the series. */
  readonly #values: Doubles;
  readonly #tilts: Doubles;
  readonly #moments: Doubles;

  constructor(job: CoreJob, rows: number, width: number) {
    this.#job = job;
    this.#rows = rows;
    this.#stride = rows + (rows & 1);
    this.#values = job.reserve(Float64Array, (width + 2) * this.#stride);
    this.#tilts = job.reserve(Float64Array, width);
    this.#moments = job.reserve(Float64Array, width * (width + 1));
  }

  /** To write into, until the job next reserves memory. */
  series(k: number): Float64Array {
    return this.#job.view(Float64Array, this.#line(k + 2), this.#rows);
  }

  /** By the series from `first` on, one for each tilt. */
  tilt(first: number, tilts: readonly number[]): Tilted {
    const [job, width] = [this.#job, tilts.length];
    job.write(this.#tilts, tilts);
    const value = job.kernels.tiltRows(
      this.#values,
      this.#moments,
      this.#line(first + 2),
      this.#tilts,
      width,
      this.#rows,
      this.#stride,
      this.#line(1),
    );
    const moments = job.take(this.#moments, width * (width + 1));
    return {
      value,
      means: tilts.map((_, k) => moments[k * (width + 1)]),
      products: tilts.map((_, k) =>
        tilts.map((_, l) => moments[Math.max(k, l) * (width + 1) + Math.min(k, l) + 1]),
      ),
    };
  }

  /** Of the last `tilt`. */
  probabilities(): Float64Array {
    return this.#job.take(this.#values, this.#rows);
  }

  #line(k: number): Doubles {
    return advance(this.#values, k * this.#stride);
  }
}
