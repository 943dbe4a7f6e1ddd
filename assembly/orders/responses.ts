import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { rotate } from "../linalg/cholesky";
import { addScaled, fill } from "../linalg/vector";

/**
 * How the answers change with the prices. A response is a vector v of changes to the totals that comes from moving
 * one variable, and the dual function's Hessian is -Σ vvᵀ. Each variable keeps one, and the others join `rest`.
 */
@final
export class Responses {
  count: i32 = 0;
  readonly variables: Ints;
  /** The change in the variable's weight. */
  readonly moves: Doubles;
  private readonly levels: Doubles;
  /** Σ vvᵀ of the responses that move no weight, in the form of `levelsOf`. */
  private readonly rest: Doubles;

  constructor(
    variables: i32,
    private readonly curved: i32,
  ) {
    this.variables = ints(variables + 1);
    this.moves = doubles(variables + 1);
    this.levels = doubles((variables + 1) * curved);
    this.rest = doubles(curved * curved);
  }

  clear(): void {
    this.count = 0;
    fill(this.rest, 0, this.curved * this.curved);
  }

  /**
   * The changes to the curved rows' functions. In place of the objective's, which no step needs, stands the lead: the
   * priced value of the change where it lies between answers that tie as the smoothing goes to 0, and else 0.
   */
  levelsOf(index: i32): Doubles {
    return this.levels.from(index * this.curved);
  }

  restOf(row: i32, other: i32): f64 {
    return row < this.curved && other < this.curved ? this.rest[row * this.curved + other] : 0;
  }

  /** Adds a variable's first response. Returns its levels, to be written. */
  add(variable: i32, move: f64): Doubles {
    this.variables[this.count] = variable;
    this.moves[this.count] = move;
    return this.levelsOf(this.count++);
  }

  /** Returns the levels of the next response, which are 0. */
  begin(): Doubles {
    const levels = this.levelsOf(this.count);
    for (let row = 0; row < this.curved; row++) levels[row] = 0;
    return levels;
  }

  end(variable: i32, move: f64, lead: f64): void {
    const curved = this.curved;
    const levels = this.levelsOf(this.count);
    const last = this.count - 1;
    levels[0] = lead;
    if (last < 0 || this.variables[last] !== variable) {
      this.add(variable, move);
      return;
    }
    // A rotation leaves all of the two moves with the first.
    const length = sqrt(this.moves[last] * this.moves[last] + move * move);
    if (length > 0) rotate(this.levelsOf(last), levels, this.moves[last] / length, move / length, curved);
    this.moves[last] = length;
    for (let row = 0, line = this.rest; row < curved; row++, line = line.from(curved))
      addScaled(line, line, levels[row], levels, curved);
  }
}
