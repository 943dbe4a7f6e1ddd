/** Vectors, and square matrices in row-major order. */

/** Four sums, as one would wait on itself, and a covariance is little else. */
export function dot(x: Float64Array, y: Float64Array): number {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let i = 0;
  for (; i + 4 <= x.length; i += 4) {
    a += x[i] * y[i];
    b += x[i + 1] * y[i + 1];
    c += x[i + 2] * y[i + 2];
    d += x[i + 3] * y[i + 3];
  }
  for (; i < x.length; i++) a += x[i] * y[i];
  return a + b + (c + d);
}

export function sum(x: Float64Array): number {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i];
  return total;
}

/** The largest magnitude. */
export function largest(x: Float64Array): number {
  let most = 0;
  for (let i = 0; i < x.length; i++) most = Math.max(most, Math.abs(x[i]));
  return most;
}

/** A vector of n numbers, each a function of its position. */
export function vector(n: number, entry: (i: number) => number): Float64Array {
  const x = new Float64Array(n);
  for (let i = 0; i < n; i++) x[i] = entry(i);
  return x;
}

export const unit = (n: number, at: number): Float64Array => vector(n, (i) => (i === at ? 1 : 0));

export function normalize(x: Float64Array): Float64Array {
  const total = sum(x);
  return x.map((value) => value / total);
}

/** Σ shares[k] · vectors[k]. */
export function mix(vectors: readonly Float64Array[], shares: Float64Array): Float64Array {
  return vector(vectors[0].length, (i) => vectors.reduce((total, x, k) => total + shares[k] * x[i], 0));
}

/** The product of a symmetric matrix and a vector. */
export function multiply(matrix: Float64Array, x: Float64Array): Float64Array {
  const n = x.length;
  const product = new Float64Array(n);
  for (let j = 0; j < n; j++) {
    if (x[j] !== 0) for (let i = 0; i < n; i++) product[i] += matrix[j * n + i] * x[j];
  }
  return product;
}

/**
 * Overwrites the lower triangle of a symmetric matrix with L, where LLᵀ is the matrix. A pivot under its
 * floor is raised to it. Returns the first such row, or -1.
 */
export function cholesky(a: Float64Array, floors: Float64Array): number {
  const n = floors.length;
  let raised = -1;
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = a[i * n + j];
      for (let k = 0; k < j; k++) rest -= a[i * n + k] * a[j * n + k];
      if (j === i && rest < floors[i] && raised < 0) raised = i;
      a[i * n + j] = j < i ? rest / a[j * n + j] : Math.sqrt(Math.max(rest, floors[i]));
    }
  }
  return raised;
}

/** Solves LLᵀx = b. */
export function substitute(l: Float64Array, b: Float64Array): Float64Array {
  const n = b.length;
  const x = b.slice();
  for (let i = 0; i < n; i++) {
    for (let k = 0; k < i; k++) x[i] -= l[i * n + k] * x[k];
    x[i] /= l[i * n + i];
  }
  for (let i = n - 1; i >= 0; i--) {
    x[i] /= l[i * n + i];
    for (let k = 0; k < i; k++) x[k] -= l[i * n + k] * x[i];
  }
  return x;
}

/** A column that those before it explain but for this share of its length is a mix of them. */
const DEPENDENT = 1e-13;

/**
 * The shares of the columns whose mix is nearest to `target`, by modified Gram-Schmidt. A column that is a mix of
 * those before it gets none.
 */
export function leastSquares(columns: readonly Float64Array[], target: Float64Array): Float64Array {
  const basis: { rest: Float64Array; shares: Float64Array }[] = [];
  /** What the basis leaves of x, and the shares of the columns that it takes off. */
  const reduce = (x: Float64Array): { rest: Float64Array; shares: Float64Array } => {
    const [rest, shares] = [x.slice(), new Float64Array(columns.length)];
    for (const own of basis) {
      const along = dot(own.rest, rest) / dot(own.rest, own.rest);
      for (let i = 0; i < rest.length; i++) rest[i] -= along * own.rest[i];
      for (let k = 0; k < shares.length; k++) shares[k] += along * own.shares[k];
    }
    return { rest, shares };
  };
  columns.forEach((column, at) => {
    const { rest, shares } = reduce(column);
    if (dot(rest, rest) > DEPENDENT ** 2 * dot(column, column))
      basis.push({ rest, shares: shares.map((share, k) => Number(k === at) - share) });
  });
  return reduce(target).shares;
}
