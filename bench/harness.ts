/** Races the product against its peers in one process, checks every answer, and prints one line a race. */
import { Bench } from "tinybench";

export interface Race<Answer> {
  work: string;
  /** The least ratio of the fastest peer's time to ours that we aim for. */
  target?: number;
  ours: () => Answer | Promise<Answer>;
  peers: Record<string, () => Answer | Promise<Answer>>;
  /** How far a peer's answer lies from ours. */
  gap: (ours: Answer, theirs: Answer) => number;
  /** A peer further off than this is shown but cannot be the one to beat. Default 1e-6. */
  tolerance?: number;
}

const BUDGET_MS = 400;
const missed: string[] = [];

export function largestGap(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let gap = a.length === b.length ? 0 : Infinity;
  for (let i = 0; i < a.length; i++) gap = Math.max(gap, Math.abs(a[i] - b[i]));
  return gap;
}

/** The median time of a call in milliseconds, after a warm-up, and the answer that it gave. */
export async function measure<Answer>(
  call: () => Answer | Promise<Answer>,
  budgetMs = BUDGET_MS,
): Promise<{ ms: number; answer: Answer }> {
  const began = performance.now();
  const pending = call();
  const answer = await pending;
  const isSlow = performance.now() - began > budgetMs;
  const bench = new Bench({
    time: budgetMs,
    iterations: isSlow ? 3 : 7,
    warmup: !isSlow,
    warmupIterations: 3,
    warmupTime: budgetMs / 2,
    throws: true,
  });
  const [{ result }] = await bench.add("call", call, { async: pending instanceof Promise }).run();
  if (result.state !== "completed") throw new Error(`the measurement ended as ${result.state}`);
  return { ms: result.latency.p50, answer };
}

export const formatMs = (ms: number): string => `${Number(ms.toPrecision(3))} ms`;

/** Prints a ratio against its target, and remembers a miss. */
export function reportRatio(work: string, ratio: number, target: number | undefined, detail: string): void {
  const isMissed = target !== undefined && !(ratio >= target);
  if (isMissed) missed.push(work);
  const verdict = target === undefined ? "" : ` (target ${target}x${isMissed ? ", MISSED" : ""})`;
  console.log(`${work}: ${ratio.toFixed(ratio < 10 ? 2 : 0)}x${verdict}\n    ${detail}`);
}

/** Prints a race against a peer that was timed apart. Answers that differ by `tolerance` give no ratio. */
export function reportAgainst(
  work: string,
  own: { ms: number; answer: ArrayLike<number> },
  peer: { name: string; ms: number; answer: ArrayLike<number> },
  target: number | undefined,
  tolerance: number,
): void {
  const gap = largestGap(own.answer, peer.answer);
  const detail = `crossfolio ${formatMs(own.ms)}; ${peer.name} ${formatMs(peer.ms)} (off by ${gap.toExponential(0)})`;
  reportRatio(work, gap < tolerance ? peer.ms / own.ms : Number.NaN, target, detail);
}

/** Prints a race against the fastest of some peers that were timed apart, and whose figure is within this share of ours. */
export function reportFastest(
  work: string,
  own: { ms: number; answer: number },
  peers: readonly { name: string; ms: number; answer: number }[],
  target: number,
  tolerance: number,
): void {
  const gapOf = ({ answer }: { answer: number }): number => Math.abs(answer / own.answer - 1);
  const right = peers.filter((one) => gapOf(one) < tolerance);
  const [peer] = [...(right.length > 0 ? right : peers)].sort((a, b) => a.ms - b.ms);
  const theirs = peer
    ? `${peer.name} ${formatMs(peer.ms)} (off by ${gapOf(peer).toExponential(0)})`
    : "no peer had an answer";
  reportRatio(
    work,
    right.length > 0 ? peer.ms / own.ms : Number.NaN,
    target,
    `crossfolio ${formatMs(own.ms)}; ${theirs}`,
  );
}

export async function race<Answer>({
  work,
  target,
  ours,
  peers,
  gap,
  tolerance = 1e-6,
}: Race<Answer>): Promise<void> {
  const own = await measure(ours);
  const details = [`crossfolio ${formatMs(own.ms)}`];
  let fastest = Number.NaN;
  for (const [name, call] of Object.entries(peers)) {
    const { ms, answer } = await measure(call);
    const distance = gap(own.answer, answer);
    const isRight = distance <= tolerance;
    if (isRight && !(fastest <= ms)) fastest = ms;
    details.push(`${name} ${formatMs(ms)} (${isRight ? "" : "WRONG, "}off by ${distance.toExponential(0)})`);
  }
  reportRatio(work, fastest / own.ms, target, details.join("; "));
}

export const missedTargets = (): readonly string[] => missed;
