/** The smooth curve rate·|z|^1.5. Its curvature is infinite at 0, but its best answer to a price has a closed form. */

export function powerAt(rate: f64, z: f64): f64 {
  return rate * abs(z) * sqrt(abs(z));
}

export function powerSlope(rate: f64, z: f64): f64 {
  return copysign(1.5 * rate * sqrt(abs(z)), z);
}

export function powerCurvature(rate: f64, z: f64): f64 {
  return (0.75 * rate) / sqrt(abs(z));
}

/** The z at which the curve + curvature·z²/2 - price·z is least. The rate or the curvature must be positive. */
export function powerAnswer(rate: f64, curvature: f64, price: f64): f64 {
  const half = 0.75 * rate;
  const root = abs(price) / (half + sqrt(half * half + curvature * abs(price)));
  return price === 0 ? 0 : copysign(root * root, price);
}
