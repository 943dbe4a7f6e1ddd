/** General matrix products, on the tile that `panels.ts` uses for XᵀX. */
import { Doubles, doubles, NONE } from "./arrays";
import { padded, TILE } from "./matrix";
import { addTile, DEPTH, Part } from "./panels";

/** Entries packed in one go from each line, so that each cache line of the input is fetched once. */
const PACKED_TOGETHER: i32 = 16;

/** One side of a product: `width` lines of numbers, which may be the rows or the columns of a matrix. */
@final
export class Operand {
  width: i32 = 0;
  private values: Doubles = NONE;
  private lineStep: i32 = 0;
  private entryStep: i32 = 0;
  private readonly panels: Doubles;

  constructor(most: i32) {
    this.panels = doubles(padded(most) * min(most, DEPTH));
  }

  setRows(values: Doubles, stride: i32, width: i32): void {
    this.values = values;
    this.lineStep = stride;
    this.entryStep = 1;
    this.width = width;
  }

  setColumns(values: Doubles, stride: i32, width: i32): void {
    this.setRows(values, 1, width);
    this.entryStep = stride;
  }

  /** Interleaves the entries from `top` on of each `TILE` lines. Lines past the last are zero. */
  pack(top: i32, depth: i32): Doubles {
    const lineStep = this.lineStep;
    const entryStep = this.entryStep;
    const width = this.width;
    for (let first = 0; first < depth; first += PACKED_TOGETHER) {
      const count = min(PACKED_TOGETHER, depth - first);
      for (let line = 0; line < width; line += TILE) {
        let from = this.values.from(line * lineStep + (top + first) * entryStep);
        let to = this.panels.from(line * depth + first * TILE);
        for (let k = 0; k < count; k++, from = from.from(entryStep), to = to.from(TILE)) {
          to[0] = from[0];
          to[1] = line + 1 < width ? from[lineStep] : 0;
          to[2] = line + 2 < width ? from[2 * lineStep] : 0;
          to[3] = line + 3 < width ? from[3 * lineStep] : 0;
        }
      }
    }
    return this.panels;
  }
}

@final
export class Product {
  readonly left: Operand;
  readonly right: Operand;

  /** @param most - The most lines of an operand, and entries of a line. */
  constructor(most: i32) {
    this.left = new Operand(most);
    this.right = new Operand(most);
  }

  /**
   * out[i][j] += factor · (line i of `left` · line j of `right`), for lines of `length` entries. Whole tiles are
   * written, so zeros are added to up to three more rows and columns, which must exist.
   * @param isSymmetric - Leaves out the tiles under the diagonal.
   */
  addTo(out: Doubles, stride: i32, factor: f64, length: i32, isSymmetric: bool = false): void {
    const rows = this.left.width;
    const columns = this.right.width;
    for (let top = 0; top < length; top += DEPTH) {
      const depth = min(DEPTH, length - top);
      const left = this.left.pack(top, depth);
      const right = this.right.pack(top, depth);
      for (let i = 0; i < rows; i += TILE) {
        for (let j = isSymmetric ? i : 0; j < columns; j += TILE) {
          const tile = out.from(i * stride + j);
          inline.always(
            addTile(tile, stride, factor, left.from(i * depth), right.from(j * depth), depth, Part.Whole),
          );
        }
      }
    }
  }
}
