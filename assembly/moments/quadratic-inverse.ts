/** The eigenvalues of quadratic-inverse shrinkage (Ledoit and Wolf, Bernoulli 2022). */
import { Doubles } from "../linalg/arrays";
import { sum } from "../linalg/vector";

const BANDWIDTH_EXPONENT: f64 = 0.35;

/** base^exponent for an exponent in [0, 1), from one square root for each of its bits: `Math.pow` brings 4 kB of tables. */
function fractionalPower(base: f64, exponent: f64): f64 {
  let power = 1.0;
  for (let root = sqrt(base), bits = 2.0 * exponent; bits > 0; root = sqrt(root), bits *= 2.0) {
    if (bits < 1.0) continue;
    power *= root;
    bits -= 1.0;
  }
  return power;
}

/**
 * Writes the shrunk eigenvalues, from the inverses of the sample's min(assets, freedom) positive ones.
 * Returns what each null one becomes, where assets outnumber the degrees of freedom, and otherwise 0.
 */
export function shrinkEigenvalues(out: Doubles, inverses: Doubles, assets: i32, freedom: i32): f64 {
  const count = min(assets, freedom);
  const c = f64(assets) / f64(freedom);
  const aspect = min(c, 1.0 / c);
  const h = fractionalPower((aspect * aspect) / f64(assets), BANDWIDTH_EXPONENT);
  for (let i = 0; i < count; i++) {
    const own = inverses[i];
    // The smoothed Stein shrinker, and its conjugate.
    let theta = 0.0;
    let conjugate = 0.0;
    for (let j = 0; j < count; j++) {
      const gap = inverses[j] - own;
      const width = h * inverses[j];
      const weight = inverses[j] / (gap * gap + width * width);
      theta += weight * gap;
      conjugate += weight * width;
    }
    theta /= f64(count);
    conjugate /= f64(count);
    const amplitude = theta * theta + conjugate * conjugate;
    const blend = (1.0 - c) * (1.0 - c) + 2.0 * c * (1.0 - c) * theta + c * c * amplitude;
    out[i] = 1.0 / (own * (c <= 1.0 ? blend : amplitude));
  }
  return c > 1.0 ? f64(count) / ((c - 1.0) * sum(inverses, count)) : 0;
}
