import { Doubles, doubles, Ints, ints } from "../linalg/arrays";

/**
 * How the answers change with the prices. Each response is a vector v of changes to the totals, which comes from
 * moving one variable, and the dual function's Hessian is -Σ vvᵀ.
 */
@final
export class Responses {
  count: i32 = 0;
  readonly variables: Ints;
  /** The change in the variable's weight. */
  readonly moves: Doubles;
  /** The priced value of the change, where it lies between answers that tie as the smoothing goes to 0. Else 0. */
  readonly leads: Doubles;
  private readonly levels: Doubles;

  constructor(
    most: i32,
    private readonly curved: i32,
  ) {
    this.variables = ints(most);
    this.moves = doubles(most);
    this.leads = doubles(most);
    this.levels = doubles(most * curved);
  }

  /** The changes to the curved rows' functions. */
  levelsOf(index: i32): Doubles {
    return this.levels.from(index * this.curved);
  }

  /** Returns its levels, which are 0. */
  add(variable: i32, move: f64, lead: f64): Doubles {
    this.variables[this.count] = variable;
    this.moves[this.count] = move;
    this.leads[this.count] = lead;
    const levels = this.levelsOf(this.count++);
    for (let row = 0; row < this.curved; row++) levels[row] = 0;
    return levels;
  }
}
