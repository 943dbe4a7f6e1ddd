/** Memory and instances. Addresses never leave this folder: other code holds a job only to hand it back. */

import { instantiateSync } from "@assemblyscript/loader";
import { CrossfolioError } from "../data/errors.ts";
import { type Packed, unpack } from "./packing.ts";

declare const kind: unique symbol;

/** The address of a `Kind` in a module's memory, valid until its job ends. */
export type Handle<Kind> = number & { readonly [kind]: Kind };
export type Doubles = Handle<Float64Array>;
export type Floats = Handle<Float32Array>;
export type Ints = Handle<Int32Array>;

/** Stands for an array that is absent. */
export const NONE = 0 as Doubles;

/** The same array, starting at `index`. */
export const advance = (array: Doubles, index: number): Doubles => (array + 8 * index) as Doubles;

interface ArenaExports {
  memory: WebAssembly.Memory;
  reserve(bytes: number): number;
  release(): void;
}

type Numbers = Float64Array | Float32Array | Int32Array;
interface NumbersType<Array extends Numbers> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Array;
  readonly BYTES_PER_ELEMENT: number;
}

/** The kind of array, whatever its buffer. */
type Plain<Array> = Array extends Float64Array
  ? Float64Array
  : Array extends Float32Array
    ? Float32Array
    : Int32Array;

/** Memory never shrinks, so an instance that has grown past this is dropped when its job ends. */
const RETAINED_BYTES = 512 * 2 ** 20;

/** One instance, as a job sees it. */
export class Job<Exports> {
  readonly kernels: Exports & ArenaExports;
  /** All of memory. Kept between jobs, as asking for `memory.buffer` costs as much as a small solve. */
  #doubles = new Float64Array(0);
  #shared: Map<Float64Array, Doubles> | undefined;
  /** What the last job left at the start of memory. */
  #resident: Float64Array | undefined;

  constructor(kernels: Exports & ArenaExports) {
    this.kernels = kernels;
  }

  /** A job's first reservation is always at one address, so it may hold `resident` already. */
  begin(resident: Float64Array | undefined): void {
    const last = this.#resident;
    this.#resident = undefined;
    if (!resident) return;
    const address = this.reserve(Float64Array, resident.length);
    if (resident !== last) this.write(address, resident);
    this.#shared = new Map([[resident, address]]);
    this.#resident = resident;
  }

  /** Uninitialised room for `count` numbers. */
  reserve<Array extends Numbers>(type: NumbersType<Array>, count: number): Handle<Plain<Array>> {
    return (this.kernels.reserve(count * type.BYTES_PER_ELEMENT) >>> 0) as Handle<Plain<Array>>;
  }

  /** Copies numbers in. */
  put<Array extends Numbers>(type: NumbersType<Array>, values: ArrayLike<number>): Handle<Plain<Array>> {
    const address = this.reserve(type, values.length);
    if ((type as NumbersType<Numbers>) === Float64Array) this.write(address as Doubles, values);
    else this.view(type, address, values.length).set(values);
    return address;
  }

  /** Copies doubles in once a job, however often they are asked for. Kernels must only read them. */
  share(values: Float64Array): Doubles {
    this.#shared ??= new Map();
    const address = this.#shared.get(values) ?? this.put(Float64Array, values);
    this.#shared.set(values, address);
    return address;
  }

  /** Copies doubles into room that is reserved already. */
  write(address: Doubles, values: ArrayLike<number>): void {
    this.#memory().set(values, address >>> 3);
  }

  /** Fills `out`. A loop, as a view to copy from would have to be allocated. */
  readInto(out: Float64Array, address: Doubles): void {
    const [memory, start] = [this.#memory(), address >>> 3];
    for (let i = 0; i < out.length; i++) out[i] = memory[start + i];
  }

  /** Copies doubles out. */
  take(address: Doubles, count: number): Float64Array {
    const start = address >>> 3;
    return this.#memory().slice(start, start + count);
  }

  /** Reads one double of an array. */
  read(address: Doubles, index: number): number {
    return this.#memory()[(address >>> 3) + index];
  }

  dot(first: Doubles, second: Doubles, count: number): number {
    const [memory, a, b] = [this.#memory(), first >>> 3, second >>> 3];
    let total = 0;
    for (let i = 0; i < count; i++) total += memory[a + i] * memory[b + i];
    return total;
  }

  /** Writes `count` doubles: the same one, or one each. A loop, as calling `fill` costs more than a short one. */
  fill(address: Doubles, count: number, values: number | Float64Array): void {
    const [memory, start] = [this.#memory(), address >>> 3];
    if (typeof values !== "number") memory.set(values, start);
    else for (let i = 0; i < count; i++) memory[start + i] = values;
  }

  /** A window on memory. Use it at once: the next reservation or kernel call may detach it. */
  view<Array extends Numbers>(type: NumbersType<Array>, address: Handle<Plain<Array>>, count: number): Array {
    return new type(this.#memory().buffer, address >>> 0, count);
  }

  /** Every address handed out so far becomes invalid. */
  release(): void {
    this.kernels.release();
    this.#shared = undefined;
  }

  get byteLength(): number {
    return this.#memory().length * 8;
  }

  #memory(): Float64Array<ArrayBuffer> {
    // Growth detaches the buffer, which leaves its views empty.
    if (this.#doubles.length === 0) this.#doubles = new Float64Array(this.kernels.memory.buffer);
    return this.#doubles;
  }
}

interface Embedded extends Packed {
  /** The name of a custom section that only this build of the module has. */
  stamp: string;
}

/** A WebAssembly module that is compiled on first use and runs one job at a time on each instance. */
export class KernelModule<Exports> {
  readonly #packed: Embedded;
  #module: WebAssembly.Module | undefined;
  /** As many as jobs have been nested. */
  #idle: Job<Exports>[] = [];

  constructor(packed: Embedded) {
    this.#packed = packed;
  }

  /** Gets ready now rather than on first use, from a precompiled module if one is given. */
  init(module?: WebAssembly.Module): void {
    if (module) checkStamp(module, this.#packed.stamp);
    const compiled = module ?? this.#compile();
    this.#idle = [instantiate(compiled)];
    this.#module = compiled;
  }

  /**
   * Runs `work`, then releases all that it reserved, on failure too. A nested job gets its own instance.
   * @param resident - Doubles that never change, for `work` to `share`. Jobs in a row with the same copy them once.
   */
  run<Result>(work: (job: Job<Exports>) => Result, resident?: Float64Array): Result {
    const job = this.#idle.pop() ?? instantiate<Exports>(this.#compile());
    try {
      job.begin(resident);
      return work(job);
    } catch (cause) {
      // Kernels trust their input, so the one trap left to them is a refusal of more memory.
      if (!(cause instanceof WebAssembly.RuntimeError && /unreachable/i.test(cause.message))) throw cause;
      throw new CrossfolioError(
        "too-large",
        "this job needs more memory than WebAssembly can get here: make it smaller",
        { cause },
      );
    } finally {
      job.release();
      if (job.byteLength <= RETAINED_BYTES) this.#idle.push(job);
    }
  }

  #compile(): WebAssembly.Module {
    this.#module ??= compile(this.#packed);
    return this.#module;
  }
}

const fileOf = (stamp: string): string => `crossfolio/${stamp.split(" ")[0]}.wasm`;

/** Another build would take the same calls, and read other meanings into their arguments. */
function checkStamp(module: WebAssembly.Module, stamp: string): void {
  if (module instanceof WebAssembly.Module && WebAssembly.Module.customSections(module, stamp).length > 0)
    return;
  throw new CrossfolioError(
    "option",
    `init needs the module of ${fileOf(stamp)} from this release: copy or compile it again`,
  );
}

function compile(packed: Embedded): WebAssembly.Module {
  if (typeof WebAssembly !== "object") {
    throw new CrossfolioError(
      "wasm-unsupported",
      "this host has no WebAssembly: enable it, or use crossfolio/reference",
    );
  }
  const bytes = unpack(packed);
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    // Validation is allowed even where compilation is not, which tells the two causes apart.
    if (!WebAssembly.validate(bytes)) {
      const remedy = "use Node 20, Chrome 115, Firefox 115, Safari 16.4 or later, or crossfolio/reference";
      throw new CrossfolioError("wasm-unsupported", `this host lacks WebAssembly SIMD: ${remedy}`, { cause });
    }
    const remedy = `add 'wasm-unsafe-eval' to the content security policy's script-src, or pass ${fileOf(packed.stamp)}, precompiled, to its init()`;
    throw new CrossfolioError("wasm-blocked", `this host forbids compiling WebAssembly: ${remedy}`, {
      cause,
    });
  }
}

function instantiate<Exports>(module: WebAssembly.Module): Job<Exports> {
  return new Job(instantiateSync(module, {}).instance.exports as unknown as Exports & ArenaExports);
}
