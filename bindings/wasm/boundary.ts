/** The only code that touches WebAssembly memory. Callers see addresses for the length of one job. */
import { instantiateSync } from "@assemblyscript/loader";
import { CrossfolioError } from "../data/errors.ts";

/** A byte offset into a module's memory, valid until its job ends. */
export type Address = number;

interface ArenaExports {
  memory: WebAssembly.Memory;
  reserve(bytes: number): Address;
  release(): void;
}

type Numbers = Float64Array | Float32Array | Int32Array;
interface NumbersType<Array extends Numbers> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Array;
  readonly BYTES_PER_ELEMENT: number;
}

/** Memory never shrinks, so an instance that has grown past this is dropped when its job ends. */
const RETAINED_BYTES = 512 * 2 ** 20;

/** One instance, as a job sees it. */
export class Job<Exports> {
  readonly kernels: Exports & ArenaExports;
  /** All of memory. Kept between jobs, as asking for `memory.buffer` costs as much as a small solve. */
  #doubles = new Float64Array(0);

  constructor(kernels: Exports & ArenaExports) {
    this.kernels = kernels;
  }

  /** Uninitialised room for `count` numbers. */
  reserve(type: NumbersType<Numbers>, count: number): Address {
    return this.kernels.reserve(count * type.BYTES_PER_ELEMENT) >>> 0;
  }

  /** Copies numbers in. */
  put(type: NumbersType<Numbers>, values: ArrayLike<number>): Address {
    const address = this.reserve(type, values.length);
    if (type === Float64Array) this.#memory().set(values, address / 8);
    else this.view(type, address, values.length).set(values);
    return address;
  }

  /** Copies doubles out. */
  take(address: Address, count: number): Float64Array {
    const start = address >>> 3;
    return this.#memory().slice(start, start + count);
  }

  /** Reads one double of an array. */
  read(address: Address, index: number): number {
    return this.#memory()[(address >>> 3) + index];
  }

  /** A window on memory. Use it at once: the next reservation or kernel call may detach it. */
  view<Array extends Numbers>(type: NumbersType<Array>, address: Address, count: number): Array {
    return new type(this.#memory().buffer, address >>> 0, count);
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

/** A WebAssembly module that is compiled on first use and runs one job at a time on each instance. */
export class KernelModule<Exports> {
  readonly #base64: string;
  #module: WebAssembly.Module | undefined;
  #idle: Job<Exports> | undefined;

  constructor(base64: string) {
    this.#base64 = base64;
  }

  /** Gets ready now rather than on first use, from a precompiled module if one is given. */
  init(module?: WebAssembly.Module): void {
    const compiled = module ?? this.#compile();
    this.#idle = instantiate(compiled);
    this.#module = compiled;
  }

  /** Runs `work`, then releases all that it reserved, on failure too. A nested job gets its own instance. */
  run<Result>(work: (job: Job<Exports>) => Result): Result {
    const job = this.#idle ?? instantiate<Exports>(this.#compile());
    this.#idle = undefined;
    try {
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
      job.kernels.release();
      if (job.byteLength <= RETAINED_BYTES) this.#idle = job;
    }
  }

  #compile(): WebAssembly.Module {
    this.#module ??= compile(this.#base64);
    return this.#module;
  }
}

function compile(base64: string): WebAssembly.Module {
  if (typeof WebAssembly !== "object") {
    throw new CrossfolioError(
      "wasm-unsupported",
      "this host has no WebAssembly: enable it, or use crossfolio/reference",
    );
  }
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    // Validation is allowed even where compilation is not, which tells the two causes apart.
    if (!WebAssembly.validate(bytes)) {
      const remedy = "use Node 20, Chrome 115, Firefox 115, Safari 16.4 or later, or crossfolio/reference";
      throw new CrossfolioError("wasm-unsupported", `this host lacks WebAssembly SIMD: ${remedy}`, { cause });
    }
    const remedy =
      "add 'wasm-unsafe-eval' to the content security policy's script-src, or pass a precompiled module to init()";
    throw new CrossfolioError("wasm-blocked", `this host forbids compiling WebAssembly: ${remedy}`, {
      cause,
    });
  }
}

function instantiate<Exports>(module: WebAssembly.Module): Job<Exports> {
  return new Job(instantiateSync(module, {}).instance.exports as unknown as Exports & ArenaExports);
}
