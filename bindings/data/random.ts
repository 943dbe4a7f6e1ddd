/** Seeded random numbers from 32-bit integer arithmetic, so that every engine draws the same ones. */

const GOLDEN_RATIO = 0x9e3779b9;

/** MurmurHash3's finaliser: each input bit flips about half of the output bits. */
function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Folds whole numbers into one seed, so that each piece of a job has a stream whatever the order of work. */
export function deriveSeed(...parts: readonly number[]): number {
  let seed = 0;
  for (const part of parts) seed = scramble(scramble(seed + GOLDEN_RATIO) ^ part);
  return seed;
}

/** Chris Doty-Humphrey's small fast counting generator (sfc32). */
export class Random {
  readonly #state = new Int32Array(4);

  constructor(seed: number) {
    for (let word = 0; word < 4; word++) this.#state[word] = deriveSeed(seed, word);
  }

  /** Uniform on the open interval (0, 1). */
  uniform(): number {
    const state = this.#state;
    const bits = (state[0] + state[1] + state[3]++) >>> 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + bits;
    return (bits + 0.5) / 2 ** 32;
  }

  /** A whole number from 0 to `count` - 1. */
  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Standard normal, by the Box-Muller transform. Its last bits depend on the engine, so it serves simulations only. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }
}
