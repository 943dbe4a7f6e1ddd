/** How long work gives way to events, and to an AbortSignal. */

/** Short enough for a page to stay responsive, and long beside the 4 ms that browsers add to a timer. */
const SLICE_MS = 40;

/** Gives a long loop on the calling thread a function to await, which lets events in and obeys the signal. */
export function pauser(signal: AbortSignal | undefined): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() > sliceEnd) {
      await new Promise((resolve) => setTimeout(resolve));
      sliceEnd = performance.now() + SLICE_MS;
    }
    signal?.throwIfAborted();
  };
}

/** Settles as `work` does, or rejects as soon as the signal fires. Stopping the work is up to the caller. */
export function untilAborted<Result>(
  signal: AbortSignal | undefined,
  work: Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
    if (signal?.aborted) abort();
  });
}
