/** AssemblyScript: the curves alone, as a module for their test. */
import { Curve, Piece } from "../../assembly/curves/curve";

export { release } from "../../assembly/arena";
export { writeEnvelope } from "../../assembly/curves/envelope";
export { powerAnswer, powerCurvature, powerSlope } from "../../assembly/curves/power";

export function withRoom(pieces: i32): Curve {
  return Curve.withRoom(pieces);
}

export function add(
  curve: Curve,
  low: f64,
  high: f64,
  anchor: f64,
  value: f64,
  slope: f64,
  curvature: f64,
): void {
  curve.add(low, high, anchor, value, slope, curvature);
}

export function setDistance(curve: Curve, centre: f64, rate: f64): Curve {
  return curve.setDistance(centre, rate);
}

export function addKink(curve: Curve, centre: f64, down: f64, up: f64): Curve {
  return curve.addKink(centre, down, up);
}

export function setSum(out: Curve, curve: Curve, at: f64, value: f64, slope: f64): void {
  out.setSum(curve, at, value, slope);
}

export function countOf(curve: Curve): i32 {
  return curve.count;
}

export function pieceOf(curve: Curve, k: i32): Piece {
  return curve.piece(k);
}

export function above(curve: Curve, x: f64): Piece {
  return curve.above(x);
}

export function below(curve: Curve, x: f64): Piece {
  return curve.below(x);
}

export function valueAt(curve: Curve, x: f64): f64 {
  return curve.valueAt(x);
}

export function bestAnswer(curve: Curve, price: f64): f64 {
  return curve.bestAnswer(price);
}
