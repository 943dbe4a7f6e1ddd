/**
 * A spell is a run of decisions on the same assets. Built-in strategies are written for one spell, in which running
 * moments and warm starts live on, and start afresh when an asset joins or leaves.
 */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { phrase } from "../data/message.ts";
import { rowCount, rowName, type Span, type Table } from "../data/table.ts";
import type { Problem } from "../problem/problem.ts";
import { nameTerms, restrictTerms } from "../problem/restrict.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { givenTerms, resolveProblem, type Terms, termsOf } from "../problem/terms.ts";
import { FitLog } from "./fit-log.ts";
import { excerptOf, isSameList, widen } from "./market.ts";
import { type Choice, type Decide, meanRates, type Run } from "./protocol.ts";
import {
  chooseAround,
  type Frozen,
  isConflict,
  isSameFrozen,
  meetsLimits,
  missWarnings,
  problemAround,
  scopeOf,
  termsAround,
} from "./unpriced.ts";

/** What a spell may use of a dataset: `table` holds its eligible columns, from `firstRow` on. */
export interface Excerpt {
  table: Table;
  firstRow: number;
  /** Of the whole dataset's rows. */
  dates: readonly string[] | undefined;
  assets: readonly string[];
}

export interface Spell {
  run: Run;
  /**
   * The target's eligible columns, and any other whose weight is frozen. Weights and holdings within a spell have one
   * entry for each.
   */
  columns: readonly number[];
  /** Those that it may be asked for. It ends sooner if the eligible assets change, or the frozen weights. */
  windows: readonly Span[];
  target: Excerpt;
  /** The strategy's terms, for these assets and the rows of `target`. */
  terms: Terms;
  /** Its bounds hold the frozen weights. */
  problem: Problem;
  frozen: Frozen;
  rateOver(rows: Span): number;
  /** A dataset's log, which outlives the spell. */
  logOf(dataset: string): FitLog;
}

/** Decides within one spell. A single decision on today's portfolio gets the term `current` as its holdings. */
export type SpellStep = (window: Span, holdings: Float64Array | undefined) => Choice;

/** Cuts out its values when they are first asked for, as some strategies never look at them. */
class LazyExcerpt implements Excerpt {
  readonly firstRow: number;
  readonly dates: readonly string[] | undefined;
  readonly assets: readonly string[];
  readonly #cut: () => Table;
  #table: Table | undefined;

  constructor({ values, assets, dates }: Table, rows: Span, columns: readonly number[], roomFor?: RoomFor) {
    const isWhole = columns.length === assets.length;
    const length = (rows.end - rows.start) * columns.length;
    this.firstRow = rows.start;
    this.dates = dates;
    this.assets = isWhole ? assets : columns.map((column) => assets[column]);
    this.#cut = () => excerptOf({ values, assets }, rows, columns, isWhole ? undefined : roomFor?.(length));
  }

  get table(): Table {
    this.#table ??= this.#cut();
    return this.#table;
  }
}

/** Lends memory for that many values. */
type RoomFor = (length: number) => Float64Array;

export const excerptFor = (
  table: Table,
  rows: Span,
  columns: readonly number[],
  roomFor?: RoomFor,
): Excerpt => new LazyExcerpt(table, rows, columns, roomFor);

/** Terms speak of the whole target. Gives the function that cuts them to an excerpt. */
export function termsCutter<Options extends Terms>(
  given: Options,
  whole: Table,
): (excerpt: Excerpt) => Options {
  const { assets, dates } = whole;
  const { benchmark } = given;
  const series = benchmark !== undefined && isSeries(benchmark) ? benchmark.returns : undefined;
  if (series) resolveProblem({ benchmark }, { rows: rowCount(whole), columns: assets.length, assets, dates });
  let named: Options | undefined;
  return (excerpt) => {
    let terms = given;
    if (excerpt.assets.length < assets.length && givenTerms(given).length > 0) {
      named ??= nameTerms(given, assets);
      terms = restrictTerms(named, excerpt.assets);
    }
    if (!series) return terms;
    const { table, firstRow } = excerpt;
    const returns = Float64Array.from({ length: rowCount(table) }, (_, row) => series[firstRow + row]);
    return { ...terms, benchmark: { returns } };
  };
}

/** Drifted weights may miss their budget by this much, with nothing sold. */
const SUM_ROUNDING = 1e-12;

/** The least turnover that brings what is left of the holdings back within the budget, with room for rounding. */
function turnoverToReinvest(kept: Float64Array, { budget }: Problem): number {
  const total = kept.reduce((sum, weight) => sum + weight, 0);
  return (1 + 1e-9) * Math.max(0, budget.min - total, total - budget.max);
}

/**
 * Decides for a whole run, spell by spell. Assets that are not eligible get no weight, and their sale is free of the
 * terms on trading. Those without a price keep theirs.
 * @param open - Gets ready for a spell. The last spell's step is not called again.
 */
export function inSpells(
  run: Run,
  options: Terms,
  open: (spell: Spell) => SpellStep,
): { decide: Decide; warnings(): Warning[] } {
  const whole = run.target.table;
  const cutTerms = termsCutter(termsOf(options), whole);
  const rateOver = meanRates(run.riskFree);
  const logs = new Map<string, FitLog>();
  const logOf = (dataset: string): FitLog => {
    const log = logs.get(dataset) ?? new FitLog(dataset);
    logs.set(dataset, log);
    return log;
  };
  const weights = new Float64Array(whole.assets.length);
  let spell: Spell | undefined;
  let step: SpellStep;
  let kept = new Float64Array(0);
  let [asked, opened, missed] = [0, 0, 0];
  /** The spell's problem before any weight was frozen. */
  let mandate: Problem;

  // One spell's rows follow another's in the same memory: fresh memory costs more than filling it.
  let room = new Float64Array(0);
  const roomFor: RoomFor = (length) => {
    if (room.length < length) room = new Float64Array(length);
    return room;
  };

  const keep = (
    eligible: readonly number[],
    holdings: Float64Array | undefined,
  ): Float64Array | undefined => {
    if (!holdings || eligible.length === weights.length) return holdings;
    if (kept.length !== eligible.length) kept = new Float64Array(eligible.length);
    for (let i = 0; i < kept.length; i++) kept[i] = holdings[eligible[i]];
    return kept;
  };

  const nextSpell = (index: number, columns: readonly number[], frozen: Frozen): Spell => {
    // A spell plans for twice the length of the last. Its true length is not known yet, and must not show in its bits.
    // A frozen holding drifts, so its spell serves one decision.
    const isBrief = frozen.size > 0 && [...frozen.values()].some((weight) => weight !== 0);
    const windows = run.windows.slice(index, isBrief ? index + 1 : spell && index + 2 * (index - opened));
    const rows = { start: windows[0].start, end: windows[windows.length - 1].end };
    const target = excerptFor(whole, rows, columns, roomFor);
    const given = cutTerms(target);
    const shape = { rows: rows.end - rows.start, columns: columns.length, assets: target.assets };
    mandate = resolveProblem(given, shape, run.interval);
    mandate.periodsPerYear = run.periodsPerYear;
    const problem = frozen.size > 0 ? problemAround(mandate, frozen) : mandate;
    const terms = frozen.size > 0 ? termsAround(given, problem) : given;
    return { run, columns, windows, target, terms, problem, frozen, rateOver, logOf };
  };

  /**
   * The first decision after a forced sale. Buying with its proceeds counts towards the limit on turnover, unless the
   * other limits then cannot be met: it comes on top of the limit in that case.
   */
  const reinvest = (plain: Spell, proceeds: number, window: Span, held: Float64Array): Choice => {
    const { problem, windows } = plain;
    const within = (maxTurnover: number): Choice => {
      const isRaised = maxTurnover > problem.maxTurnover;
      spell = isRaised ? { ...plain, problem: { ...problem, maxTurnover }, windows: [windows[0]] } : plain;
      step = open(spell);
      return step(window, held);
    };
    try {
      return within(Math.max(problem.maxTurnover, proceeds));
    } catch (cause) {
      if (!isConflict(cause)) throw cause;
    }
    try {
      return within(problem.maxTurnover + proceeds);
    } catch (cause) {
      if (!isConflict(cause)) throw cause;
      const share = `${(100 * proceeds).toPrecision(4)}%`;
      const message = phrase`${cause.parts}; turnover here includes ${share} to reinvest after forced sales`;
      throw new CrossfolioError(cause.code, message, { cause });
    }
  };

  const continues = (index: number, columns: readonly number[], frozen: Frozen): boolean =>
    spell !== undefined &&
    index < opened + spell.windows.length &&
    isSameList(columns, spell.columns) &&
    isSameFrozen(frozen, spell.frozen);

  const solve = (
    isNew: boolean,
    hasChanged: boolean,
    window: Span,
    held: Float64Array | undefined,
  ): Choice => {
    const own = spell as Spell;
    if (isNew) {
      const isLimited = hasChanged && own.problem.maxTurnover < Infinity;
      const proceeds = held && isLimited ? turnoverToReinvest(held, own.problem) : 0;
      if (held && proceeds > SUM_ROUNDING) return reinvest(own, proceeds, window, held);
      step = open(own);
    }
    return step(window, held ?? own.problem.current);
  };

  const solveAround: typeof solve = (isNew, hasChanged, window, held) => {
    const own = spell as Spell;
    const { choice, isSolved, isStuck } = chooseAround(own, held, () =>
      solve(isNew, hasChanged, window, held),
    );
    // The step has missed its turn, or was never opened.
    if (!isSolved) spell = { ...own, windows: [] };
    if (!isStuck && meetsLimits(mandate, choice.weights)) return choice;
    missed++;
    return run.interval === undefined ? choice : { ...choice, missesLimits: true };
  };

  const choose: Decide = (decision) => {
    const index = asked++;
    const { columns, frozen } = scopeOf(decision, run.target, options);
    if (columns.length === 0) {
      spell &&= { ...spell, columns };
      return { weights: weights.fill(0) };
    }
    const isNew = !continues(index, columns, frozen);
    // A halt may have left cash to reinvest, as a forced sale does.
    const hasChanged = isNew && (!spell || spell.frozen.size > 0 || !isSameList(columns, spell.columns));
    if (isNew) {
      spell = nextSpell(index, columns, frozen);
      opened = index;
    }
    const held = keep(columns, decision.holdings);
    const choice = (frozen.size > 0 ? solveAround : solve)(isNew, hasChanged, decision.window, held);
    if (columns.length === weights.length) return choice;
    return { ...choice, weights: widen(choice.weights, columns, weights) };
  };
  // Limits may conflict at only some decisions, as holdings drift and assets leave.
  const decide: Decide = (decision) => {
    try {
      return choose(decision);
    } catch (cause) {
      // A caller that goes on gets a fresh spell, as this one may be half open.
      spell = undefined;
      const { window, eligible } = decision;
      const unpriced = run.target.unpriced(window).map((column) => whole.assets[column]);
      const isAsGiven = asked === 1 && eligible.length === weights.length && unpriced.length === 0;
      if (!isConflict(cause) || isAsGiven) throw cause;
      const halts = unpriced.length > 0 ? `, and ${listNames(unpriced)} cannot trade without a price` : "";
      const assets = `${eligible.length} of ${weights.length} assets are eligible${halts}`;
      const place = `deciding after ${rowName(whole.dates, window.end - 1)}, when ${assets}`;
      throw new CrossfolioError(cause.code, phrase`${cause.parts} (${place})`, { cause });
    }
  };
  const warnings = (): Warning[] => [
    ...[...logs.values()].flatMap((log) => log.warnings()),
    ...missWarnings(missed, asked),
  ];
  return { decide, warnings };
}
