/** Forms a face anew from its point: at a start, for another matrix, and where its inverse has lost its digits. */
import { Doubles } from "../linalg/arrays";
import { fill, larger } from "../linalg/vector";
import { invertsDiagonalFirst } from "../plan";
import { SHORTFALL } from "../problem/limits";
import { Face } from "./face";
import { Sweep } from "./sweep";

/** It takes no smaller pivot than this share of a member's scale. */
const SOUND_PIVOT: f64 = 1e-5;
/** A pivot on the diagonal counts this much more than a pair, so that no pair is nearly singular. */
const SINGLE_PIVOT: f64 = 1.56;
const SCALING_PASSES: i32 = 6;

/** No hinge may be on the edge yet. Each row, hinge and total that the point lies on is paired with a variable, as far as those go. */
export function formFace(face: Face): void {
  const members = face.members;
  const system = face.system;
  const x = face.x;
  system.size = 0;
  face.segments.fixAll(x);
  for (let j = members.n; j < members.firstRow; j++) face.fix(j, x[j]);
  const tight = freeOwnVariables(face);
  let next = 0;
  const isDiagonal = face.objective.isDiagonal && invertsDiagonalFirst(members.n);
  for (; next < members.n && isDiagonal; next++)
    if (freeIfInterior(face, next) && face.objective.entry(next, next) > 0)
      system.pivot(system.size - 1, system.size - 1);
  for (; next < members.n && system.size <= 2 * tight; next++) freeIfInterior(face, next);
  const attempts = 2 * system.size;
  holdRows(face);
  for (let k = 0; k < members.count; k++) holdTerm(face, k, attempts);
  settleWaiting(face);
  for (; next < members.n && face.objective.bend > 0; next++)
    if (freeIfInterior(face, next)) settleWaiting(face);
}

/**
 * Inverts the face's matrix afresh, with the largest pivots first (Bunch and Parlett, 1971). Unlike `formFace`, it
 * keeps members that only near twins set apart. Returns false if it is singular.
 */
export function reinvert(face: Face): bool {
  const system = face.system;
  const size = system.size;
  system.size = 0;
  for (let p = 0; p < size; p++) face.append(system.ids[p]);
  const scales = face.spare;
  equilibrate(scales, system);
  for (let left = size; left > 0; ) {
    let largest = 0.0;
    let first = -1;
    let second = -1;
    for (let p = 0; p < size; p++) {
      for (let q = 0; q <= p && system.isWaiting[p]; q++) {
        const pivot = abs(system.row(p)[q]) * scales[p] * scales[q] * (p === q ? SINGLE_PIVOT : 1);
        if (!system.isWaiting[q] || !(pivot > largest)) continue;
        largest = pivot;
        first = p;
        second = q;
      }
    }
    if (first < 0) return false;
    system.pivot(first, second);
    left -= first === second ? 1 : 2;
  }
  return true;
}

/** Writes factors for the rows and columns that bring the largest entry of each near 1 (Ruiz, 2001). */
function equilibrate(scales: Doubles, system: Sweep): void {
  fill(scales, 1, system.size);
  for (let pass = 0; pass < SCALING_PASSES; pass++) {
    for (let p = 0; p < system.size; p++) {
      let largest = 0.0;
      for (let q = 0; q < system.size; q++) largest = larger(largest, abs(system.row(p)[q]) * scales[q]);
      if (largest > 0) scales[p] = sqrt(scales[p] / largest);
    }
  }
}

/** Returns how many members may be held. */
function freeOwnVariables(face: Face): i32 {
  const members = face.members;
  let tight = members.firstTotal - members.firstRow;
  for (let k = 0; k < members.count; k++) {
    const hinges = members.hinges(k);
    const tolerance = hinges.toleranceAt(face.x);
    for (let t = 0; t < hinges.count; t++) tight += i32(hinges.isTight(t, tolerance));
    tight += i32(members.terms[k].limit !== null);
    if (hinges.hasThreshold) face.free(hinges.threshold, -Infinity, Infinity);
    for (let j = hinges.first; j < hinges.threshold; j++) if (face.x[j] > 0) face.free(j, 0, Infinity);
  }
  return tight;
}

function freeIfInterior(face: Face, i: i32): bool {
  const problem = face.objective.problem;
  const isInterior = face.x[i] !== 0 && problem.isInterior(i, face.x[i]);
  if (isInterior) face.free(i, problem.limits.low[i], problem.limits.high[i]);
  return isInterior;
}

function holdRows(face: Face): void {
  const limits = face.objective.problem.limits;
  fill(face.heldAt, NaN, limits.rows);
  for (let r = 0; r < limits.rows; r++) {
    const row = limits.row(r);
    const total = row.total(face.x, limits.n);
    const limit = total - row.min < row.max - total ? row.min : row.max;
    if (row.scale * abs(total - limit) <= SHORTFALL && pair(face, face.members.firstRow + r, 1.0 / row.scale))
      face.heldAt[r] = limit;
  }
}

/** Repeated scenarios add nothing, and there may be any number of them, so it makes only so many attempts. */
function holdTerm(face: Face, k: i32, attempts: i32): void {
  const members = face.members;
  const term = members.terms[k];
  const hinges = term.hinges;
  const tolerance = hinges.toleranceAt(face.x);
  for (let t = 0; t < hinges.count && attempts > 0; t++) {
    if (!hinges.isTight(t, tolerance)) continue;
    attempts--;
    if (pair(face, members.hinge(k, t), hinges.unit)) hinges.turn(t, 0);
  }
  if (!term.limit) return;
  const excess = term.excessAt(face.x);
  term.side = excess > tolerance ? 1 : -1;
  if (abs(excess) <= tolerance && pair(face, members.firstTotal + k, hinges.unit)) term.side = 0;
}

/** Takes in a member together with the waiting variable that moves it most or, if none does, alone where the free weights do. */
function pair(face: Face, id: i32, scale: f64): bool {
  const system = face.system;
  const last = face.append(id);
  let best = -1;
  let largest = SOUND_PIVOT * scale;
  for (let p = 0; p < last; p++) {
    if (!system.isWaiting[p] || abs(system.row(last)[p]) <= largest) continue;
    largest = abs(system.row(last)[p]);
    best = p;
  }
  if (best < 0 && abs(system.row(last)[last]) > SOUND_PIVOT * responseAlone(face, id)) best = last;
  if (best < 0) system.drop(last);
  else system.pivot(best, last);
  return best >= 0;
}

/** How far a member would move for a unit of its multiplier if no other were held. Infinite unless weights are inverted already. */
function responseAlone(face: Face, id: i32): f64 {
  const system = face.system;
  let total = 0.0;
  for (let p = 0; p < system.size && face.objective.isDiagonal; p++) {
    const j = system.ids[p];
    const own = j < face.members.n && !system.isWaiting[p] ? face.objective.entry(j, j) : 0;
    if (own > 0) total += (face.entry(j, id) * face.entry(j, id)) / own;
  }
  return total > 0 && invertsDiagonalFirst(face.members.n) ? total : Infinity;
}

/** A weight without a partner stays free where the objective curves along it. All other variables are fixed where they are. */
function settleWaiting(face: Face): void {
  const system = face.system;
  const objective = face.objective;
  for (let p = system.size - 1; p >= 0; p--) {
    if (!system.isWaiting[p]) continue;
    const j = system.ids[p];
    const own = j < face.members.n && objective.bend > 0 ? objective.entry(j, j) : 0;
    if (own > 0 && system.row(p)[p] > SOUND_PIVOT * own) system.pivot(p, p);
    else {
      face.fix(j, face.x[j]);
      system.drop(p);
    }
  }
}
