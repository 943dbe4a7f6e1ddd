import { reserve } from "../arena";
import { Doubles } from "../linalg/arrays";
import { Choice } from "./answers";
import { Ranges } from "./ranges";

/** Its parent's ranges, with one variable on one side of a choice. */
@unmanaged
@final
export class Node {
  /** Under every objective in its ranges. */
  bound: f64;
  /** Where its relaxation starts. */
  prices: Doubles;
  private parent: Node | null;
  private variable: i32;
  private run: i32;
  private x: f64;
  private isUpper: bool;
  /** In the heap of open nodes. */
  private left: Node | null;
  private right: Node | null;

  static root(prices: Doubles): Node {
    const node = changetype<Node>(reserve(offsetof<Node>()));
    node.bound = -Infinity;
    node.prices = prices;
    node.parent = node.left = node.right = null;
    return node;
  }

  /** Joins two skew heaps, whose tops have the lowest bounds. */
  static merge(one: Node | null, other: Node | null): Node | null {
    let top: Node | null = null;
    for (let last: Node | null = null; one || other; ) {
      const isFirst = !other || (one !== null && one.bound <= other.bound);
      const next = (isFirst ? one : other) as Node;
      other = isFirst ? other : one;
      if (last) last.left = next;
      else top = next;
      if (!other) break;
      one = next.right;
      next.right = next.left;
      last = next;
    }
    return top;
  }

  /** The heap without this, its top. */
  get rest(): Node | null {
    return Node.merge(this.left, this.right);
  }

  child(variable: i32, choice: Choice, isUpper: bool): Node {
    const node = Node.root(this.prices);
    node.bound = this.bound;
    node.parent = this;
    node.variable = variable;
    node.run = choice.run;
    node.x = choice.x;
    node.isUpper = isUpper;
    return node;
  }

  writeRanges(ranges: Ranges): void {
    ranges.open();
    for (let node: Node = this; node.parent; node = node.parent as Node)
      ranges.at(node.variable).keep(node.run, node.x, node.isUpper);
  }
}
