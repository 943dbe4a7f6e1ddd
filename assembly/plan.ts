/**
 * Chooses among the ways to the same answer, from a problem's shape. Each threshold stands here with its reason. None
 * changes more of a result than its last digits, so tests may force or bar any path, on problems of any size.
 */

/** Each is one of the 64 bits of what `steer` takes. */
export enum Path {
  // The form of S.
  Matrix,
  RowProducts,
  DecayedRows,
  RowsAsFactors,
  Rounded,
  KeptColumns,
  // The assets that are solved on.
  WorkingSet,
  AllAssets,
  // Jumps towards the optimal face.
  ProjectedGradient,
  InteriorPoint,
  FactorPrices,
  CoordinateDescent,
  // The frontier.
  SolvedPoints,
  StartAtTop,
  BorderProduct,
  FollowedProduct,
  // Few holdings, and many scenarios.
  PerspectiveBound,
  Band,
  PackedScenarios,
  FewSpans,
  ManySpans,
  ShortfallRows,
  ShortfallDescent,
  // What is done where a method stalls. One that is forced is taken once.
  FactorsToMatrix,
  RoundedToExact,
  BlandsRule,
  RenewedFactor,
  RestartOnStall,
  RestartOnBasicSlope,
  RestartOnMiss,
  ScrambledPricing,
  RebuiltFace,
}

/** One bit for each path. */
let forced: u64 = 0;
let barred: u64 = 0;
let taken: u64 = 0;

/** For tests. Returns the paths that were taken since the last call. */
export function steer(toForce: u64, toBar: u64): u64 {
  const before = taken;
  forced = toForce;
  barred = toBar;
  taken = 0;
  return before;
}

function bitOf(path: Path): u64 {
  return u64(1) << u64(path);
}

function isForced(path: Path): bool {
  return (forced & bitOf(path)) !== 0;
}

function pays(path: Path, isCheaper: bool): bool {
  return isForced(path) || (isCheaper && (barred & bitOf(path)) === 0);
}

/** Notes whether a path is taken. */
export function takes(path: Path, isCheaper: bool): bool {
  const isTaken = pays(path, isCheaper);
  taken |= isTaken ? bitOf(path) : 0;
  return isTaken;
}

export function fallsBack(path: Path, hasStalled: bool): bool {
  if (!hasStalled && !isForced(path)) return false;
  forced &= ~bitOf(path);
  taken |= bitOf(path);
  return true;
}

/** Up to this many assets, the solver would ask for most of S anyway. */
const FEW_ASSETS: i32 = 48;
/** A block of up to this many assets, or a matrix that slides along with them, costs too little to work around. */
const MANY_ASSETS: i32 = 512;

/** Whether to form S from the start. */
export function formsMatrix(n: i32, isAskedFor: bool): bool {
  return takes(Path.Matrix, isAskedFor || n <= FEW_ASSETS);
}

/** Up to this size S takes 32 MB. Past it, single linkage does without. */
export function treeReadsMatrix(n: i32): bool {
  return n <= 2000;
}

/**
 * Lanczos's method takes 10 passes over the rows and 3 more for each component, and far more for one that is mere noise.
 * The products of `size` assets, or rows, with each other cost size / 7 passes.
 */
export function componentsFormProducts(size: i32, count: i32): bool {
  return size < 120 + 30 * count;
}

/** Where a solve on a model's own factors stalls, as without specific risk. Up to this size S takes 32 MB. */
export function mayFormFactorMatrix(n: i32): bool {
  return n <= 2000;
}

/** Whether running moments cost less than a few passes over each of some windows. The unit is one multiply-add of a tile. */
export function slidesMatrix(n: f64, windows: f64, rows: f64, movedRows: f64, decays: bool): bool {
  // Passes over rows that decay need a weighted copy of them.
  const passes = rows * ((decays ? 36.0 : 12.0) * n + f64(FEW_ASSETS * FEW_ASSETS));
  return pays(Path.Matrix, n * n * (0.5 * movedRows + 12.0 * windows) < passes);
}

/** Shrinkage needs ‖S‖², which the products of the rows with each other give more cheaply only for a short window. */
export function usesRowProducts(n: i32, rows: i32, slides: bool): bool {
  return takes(Path.RowProducts, slides ? 2 * rows <= n && n >= MANY_ASSETS : 4 * rows <= 3 * n);
}

/** With fewer assets, the matrix costs less than a weighted copy of the rows and the passes over it. */
export function copiesDecayedRows(n: i32): bool {
  return takes(Path.DecayedRows, n >= 2 * FEW_ASSETS);
}

/** Woodbury's matrix has a line for each row, and a step on it costs about as much as one on three times as many assets. */
export function rowsServeAsFactors(n: i32, rows: i32): bool {
  return takes(Path.RowsAsFactors, n >= 256 + 3 * rows);
}

/** With fewer assets, rounding and refining cost more than they save. With few rows, their products give ‖S‖² sooner. */
export function mayRound(n: i32, rows: i32, shrinks: bool): bool {
  return pays(Path.Rounded, n >= 160 && (!shrinks || n <= 3 * rows));
}

/** The passes over the rows that cost as much as the rounded matrix, and the exact products that cost half the exact one. */
export function passesPerRoundedMatrix(n: i32): i32 {
  return 4 + n / 36;
}

export function mostRefiningProducts(n: i32): i32 {
  return 10 + n / 40;
}

/**
 * The first columns cost as much as several solves, so they wait until a window has made four moves. Each move then
 * updates a column for each holding, and replaces some, which must cost less than a pass.
 */
export function keepsSlidingColumns(moves: i32, movedRows: i32, holdings: i32, rows: i32): bool {
  return pays(Path.KeptColumns, moves >= 4 && 2 * holdings * movedRows < rows);
}

export function usesWorkingSet(n: i32): bool {
  return takes(Path.WorkingSet, n > FEW_ASSETS);
}

/** The most promising assets that a working set starts with: with one fixed asset for the rest, six tiles. */
export function firstMembers(n: i32): i32 {
  return min(23, n >> 1);
}

/** The rounded matrix costs as much as an exact block of half the assets. */
export function mostMembers(n: i32, rounds: bool): i32 {
  return rounds ? n >> 1 : n;
}

export function outgrowsMatrix(members: i32, n: i32): bool {
  return takes(Path.AllAssets, 2 * members > n);
}

/** Up to 96 members, a dense block of their covariances beats working on all assets through a model's factors. */
export function outgrowsFactors(members: i32): bool {
  return takes(Path.AllAssets, members > 96);
}

export function outgrowsRows(members: i32, rows: i32): bool {
  return takes(Path.AllAssets, members > max(MANY_ASSETS, 2 * rows));
}

/** Most solves end in fewer steps than a jump costs. */
export function stepsBeforeJump(): i32 {
  return isForced(Path.ProjectedGradient) || isForced(Path.InteriorPoint) || isForced(Path.FactorPrices)
    ? 0
    : 8;
}

/** From 256 free variables, if they are most of them, a first factor costs more than a jump that finds nothing. */
export function jumpsBeforeFactor(free: i32, n: i32): bool {
  return free >= 256 && 4 * free >= 3 * n;
}

/** Projected gradient pays from 40 weights that are not 0. It ignores rows, so each active one asks for four more. */
export function projectsGradient(nonzeros: i32, activeRows: i32): bool {
  return takes(Path.ProjectedGradient, nonzeros >= 40 + 4 * activeRows);
}

/** From 32 rows, and while its dense factor is affordable, once pivots have cost about a quarter of its time. */
export function startsInteriorPoint(steps: i32, n: i32, rows: i32): bool {
  if (isForced(Path.InteriorPoint)) return steps === 0 && takes(Path.InteriorPoint, true);
  return takes(Path.InteriorPoint, rows >= 32 && n <= 1500 && steps === 32 + (n + (n * n) / (3 * rows)) / 8);
}

/**
 * Under smooth terms most weights move, and each step of the active set frees but one. A sweep visits every row
 * for each weight. Under kinks alone it saves nothing: those leave most weights where they are.
 */
export function descendsCoordinates(n: i32, rows: i32, hasMatrix: bool): bool {
  return hasMatrix && takes(Path.CoordinateDescent, n >= 64 && rows < 32);
}

/** About as many as cost two factors of this many free weights. */
export function mostSweeps(movers: i32): i32 {
  return 20 + movers / 3;
}

/** The two ends of a frontier, and the choice among ties for the lower one. */
const SOLVES_OF_ENDS: f64 = 3;
/** Where all of S and its corners cost n², a solve's passes cost 26·n. Kept columns make that 5·n, after 1500·n for them. */
const PASSES: f64 = 26;

function passesOnKeptColumns(points: f64): f64 {
  return 5.0 + 1500.0 / (points + SOLVES_OF_ENDS);
}

export function frontierKeepsColumns(points: f64): bool {
  return pays(Path.KeptColumns, passesOnKeptColumns(points) < PASSES);
}

/**
 * Below how many holdings it is less work to solve each point of a frontier, whose block costs 4·holdings², than to
 * trace it. Its corners take the room of a covariance, which a factor model spares unless points are nearly as many.
 */
export function mostHoldingsToSolve(n: f64, points: f64, hasFactors: bool, mayHoldFew: bool): f64 {
  const left = (n * n) / (points + SOLVES_OF_ENDS) - min(PASSES, passesOnKeptColumns(points)) * n;
  if (
    points === Infinity ||
    !takes(Path.SolvedPoints, hasFactors ? 4.0 * points < n : left > 0 && mayHoldFew)
  )
    return 0;
  return hasFactors || isForced(Path.SolvedPoints) ? Infinity : 0.5 * sqrt(left);
}

/** With many short sales and few rows, the walk among portfolios without variance is long. Near the top most weights are on a bound. */
export function tracesFromTop(shorts: i32): bool {
  return takes(Path.StartAtTop, shorts >= 64);
}

/** On a wide face, the free weights' own entries are worth leaving out of a corner's product. */
export function multipliesBorder(free: i32, n: i32): bool {
  return takes(Path.BorderProduct, free >= 64 && 8 * free >= n);
}

/** With fewer weights that are not 0, a fresh product at each corner costs next to nothing. */
export function followsProduct(nonzeros: i32): bool {
  return takes(Path.FollowedProduct, nonzeros >= 16);
}

/** Splitting a diagonal from S takes about 14·n³ multiply-adds. */
const MOST_SPLIT_ASSETS: i32 = 600;

/** Past 4,000 assets, forming S takes longer than the passes of a default search for few holdings. */
export function searchFormsMatrix(n: i32, hasCheapProducts: bool): bool {
  return n <= (hasCheapProducts ? MOST_SPLIT_ASSETS : 4000);
}

/** A search among vertices reads few rows of S. Up to this size all of it takes 32 MB, and is soon formed. */
export function vertexSearchKeepsColumns(n: i32): bool {
  return pays(Path.KeptColumns, n > 2000);
}

/** Newton's method on smooth terms solves several times, which is worth S on as many assets as a search is. */
export function expansionsFormMatrix(n: i32, hasFactors: bool): bool {
  return searchFormsMatrix(n, hasFactors);
}

export function boundsByPerspective(n: i32): bool {
  return takes(Path.PerspectiveBound, n <= MOST_SPLIT_ASSETS);
}

/** Up to 2,000 scenarios, a step over all of them costs less than the solves on samples that would place a band. */
export function bandsScenarios(count: i32): bool {
  return takes(Path.Band, count > 2000) && count > 16;
}

/**
 * How many of the scenarios lie in the band about the edge of a tail that holds this share of them: 4.5 standard
 * errors of a loss, under an optimum of so many holdings that was found on `1 / growth` of them.
 */
export function sizeOfBand(count: i32, share: f64, holdings: i32, growth: i32): i32 {
  if (isForced(Path.Band)) return count >> 2;
  return (
    i32(4.5 * sqrt(share * (1.0 - share) * f64(holdings) * f64(count) * f64(growth))) + 8 * holdings + 100
  );
}

/** Many portfolios' returns are worth a second copy of the scenarios. Past the cache, it would gain little and double the memory. */
export function packsScenarios(count: i32, n: i32): bool {
  return takes(Path.PackedScenarios, count <= (1 << 22) / n);
}

/** On a diagonal the weights cost nothing to invert, if they come before what is held. A few do better by its sounder pivots. */
export function invertsDiagonalFirst(n: i32): bool {
  return n > FEW_ASSETS;
}

const FEW_SPANS: i32 = 32;
export const MOST_SPANS: i32 = 192;

/**
 * The spans of scenarios that get cuts of their own under CDaR, after those in use. None are cheapest while few weights
 * are free, and then about one for each. Every span is a column of every cut, so they come in two sizes.
 */
export function spansOfDrawdowns(spans: i32, freeWeights: i32): i32 {
  if (spans === 0) return takes(Path.FewSpans, freeWeights > 16) ? FEW_SPANS : 0;
  return takes(Path.ManySpans, freeWeights > 64) ? MOST_SPANS : spans;
}

/** With fewer assets, or more rows for each, keeping the semivariance's matrix costs less than a working set's passes. */
export function readsShortfallRows(n: i32, rows: i32): bool {
  return takes(Path.ShortfallRows, n >= 200 && rows <= 16 * n);
}

/**
 * About half the rows fall short. With as many weights that are held or may be sold short, the semivariance's matrix is
 * singular or nearly, and Newton's method needs a start from gradient steps. On few weights its own steps are cheap.
 */
export function descendsOnShortfalls(positions: i32, rows: i32): bool {
  return takes(Path.ShortfallDescent, positions >= 100 && 2 * positions >= rows);
}

/** After 30 steps of no length in a row, the method for hinges may be in a cycle, which scrambled pricing breaks. */
export function scramblesPricing(degenerateSteps: i32): bool {
  return takes(Path.ScrambledPricing, degenerateSteps > 30);
}
