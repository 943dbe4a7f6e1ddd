/** Bare addresses that index like arrays. They carry no length and check no bounds: `bindings/` validates. */
import { reserve } from "../arena";

@unmanaged
@final
export class Doubles {
  @operator("[]")
  get(index: i32): f64 {
    return load<f64>(changetype<usize>(this) + (usize(index) << 3));
  }

  @operator("[]=")
  set(index: i32, value: f64): void {
    store<f64>(changetype<usize>(this) + (usize(index) << 3), value);
  }

  /** The entries at `index` and `index + 1`. */
  pair(index: i32): v128 {
    return v128.load(changetype<usize>(this) + (usize(index) << 3));
  }

  setPair(index: i32, value: v128): void {
    v128.store(changetype<usize>(this) + (usize(index) << 3), value);
  }

  /** The same memory, starting at `index`. */
  from(index: i32): Doubles {
    return changetype<Doubles>(changetype<usize>(this) + (usize(index) << 3));
  }
}

@unmanaged
@final
export class Ints {
  @operator("[]")
  get(index: i32): i32 {
    return load<i32>(changetype<usize>(this) + (usize(index) << 2));
  }

  @operator("[]=")
  set(index: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + (usize(index) << 2), value);
  }

  from(index: i32): Ints {
    return changetype<Ints>(changetype<usize>(this) + (usize(index) << 2));
  }
}

/** Stands for an array that is absent, or not reserved yet. */
export const NONE: Doubles = changetype<Doubles>(0);

/** Room is reserved in pairs, so a loop over pairs may write one entry past an odd count. */
export function doubles(count: i32): Doubles {
  return changetype<Doubles>(reserve(usize(count) << 3));
}

export function zeros(count: i32): Doubles {
  const array = doubles(count);
  memory.fill(changetype<usize>(array), 0, usize(count) << 3);
  return array;
}

export function ints(count: i32): Ints {
  return changetype<Ints>(reserve(usize(count) << 2));
}

/** 0, 1, ..., count - 1. */
export function range(count: i32): Ints {
  const array = ints(count);
  for (let i = 0; i < count; i++) array[i] = i;
  return array;
}

/** A copy of a short list of objects, with one more. */
export function appended<T>(list: StaticArray<T>, last: T): StaticArray<T> {
  const longer = new StaticArray<T>(list.length + 1);
  for (let k = 0; k < list.length; k++) longer[k] = list[k];
  longer[list.length] = last;
  return longer;
}
