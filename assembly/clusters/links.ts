import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Model } from "../moments/model";

/** The merges of a clustering, in no order. Each is kept by an asset on one of its sides, and all but one asset keep one. */
export abstract class Links {
  /** An asset on the other side. */
  readonly neighbour: Ints;
  /** The closest merges come first. It is -Infinity for an asset that keeps none. */
  readonly closeness: Doubles;

  constructor(n: i32) {
    this.neighbour = ints(n);
    this.closeness = doubles(n);
  }

  /** Links the `count` assets that vary, and may reorder them. `closeness` arrives as -Infinity. */
  abstract find(model: Model, assets: Ints, count: i32): void;
}
