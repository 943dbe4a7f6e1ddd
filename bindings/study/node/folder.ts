/** Keeps the outcomes of a study in a folder, so that an interrupted run resumes. */
import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { checkChoice, checkFinite, invalidOption } from "../../data/checks.ts";
import type { ErrorCode } from "../../data/codes.ts";
import { CrossfolioError, listNames } from "../../data/errors.ts";
import { control, type Message, phrase } from "../../data/message.ts";
import { type Assignment, jobKey, type Outcome, OWN_FIT, type Runner, type Study } from "../jobs.ts";
import { runLocally } from "../pool.ts";
import { Journal } from "./journal.ts";
import { addTurnover } from "./migration.ts";
import { OUTDATED, REVISION, revisedJobs } from "./revision.ts";
import { fingerprintOf, packStudy, parseOutcomes, sha256 } from "./wire.ts";

const FORMAT = "crossfolio-study";
const FORMAT_VERSION = 2;
const MANIFEST = "study.json";
const JOURNAL = "jobs.log";
const SURVIVORS = phrase`, or if it holds a study of survivors, open it with ${control("missing", "drop-assets")}`;

/** Checks only what every format has. Gives `undefined` for any other text. */
function parseManifest(text: string): (Record<string, unknown> & { version: number }) | undefined {
  try {
    const found = JSON.parse(text);
    checkChoice("format", found.format, [FORMAT]);
    checkFinite("version", found.version);
    return found;
  } catch {
    return undefined;
  }
}

/** The fingerprint decides. The rest tells a reader, and our messages, what the folder holds. */
function manifestOf(study: Study) {
  const packed = packStudy(study);
  return {
    format: FORMAT,
    version: FORMAT_VERSION,
    fingerprint: fingerprintOf(packed),
    data: sha256(...packed.values),
    strategies: study.strategies.map(({ name }) => name),
    portfolios: study.portfolios.length,
  };
}

/** Marks a new folder as this study's, or makes sure that it already is. Returns the fingerprint. */
async function claim(path: string, study: Study): Promise<string> {
  const manifest = manifestOf(study);
  const file = join(path, MANIFEST);
  const refusal = (code: ErrorCode, fault: string, hint: Message | string = ""): CrossfolioError =>
    new CrossfolioError(code, phrase`${path} ${fault}, and was left as it is: choose another folder${hint}`);
  await mkdir(path, { recursive: true });
  const write = (): Promise<void> => writeFileAtomic(file, `${JSON.stringify(manifest, null, 2)}\n`);
  if (!existsSync(file)) {
    if (existsSync(join(path, JOURNAL)))
      throw refusal("folder-damaged", `holds a ${JOURNAL} but no ${MANIFEST}`);
    await write();
  }

  const found = parseManifest(await readFile(file, "utf8"));
  if (!found) throw refusal("folder-damaged", `holds a ${MANIFEST} that does not describe a study`);
  if (found.version > FORMAT_VERSION) {
    throw refusal("folder-version", `was written by a later release of crossfolio (format ${found.version})`);
  }
  if (found.data !== manifest.data)
    throw refusal("folder-mismatch", "holds a study of other data", SURVIVORS);
  if (found.fingerprint !== manifest.fingerprint) {
    const held = `${found.portfolios} portfolio(s) of ${listNames([found.strategies].flat().map(String))}`;
    throw refusal(
      "folder-mismatch",
      `holds a study with other options (${held})`,
      study.checksEligibility ? SURVIVORS : "",
    );
  }
  // The lines that follow will hold turnover, which an earlier release cannot read.
  if (found.version < FORMAT_VERSION) await write();
  return manifest.fingerprint;
}

async function outcomesIn(journal: Journal, mark?: string): Promise<Map<string, Outcome>> {
  const saved = new Map<string, Outcome>();
  for await (const entry of journal.entries(mark))
    for (const outcome of parseOutcomes(entry)) saved.set(jobKey(outcome[0]), outcome);
  return saved;
}

/** A study that was finished under earlier rules keeps its figures, and says so. Any other is brought to today's. */
async function resume(journal: Journal, runner: Runner, assignment: Assignment): Promise<void> {
  const isRevised = revisedJobs(assignment.study);
  const hasRevised = assignment.jobs.some(isRevised);
  const saved = await outcomesIn(journal);
  const revised = hasRevised ? await outcomesIn(journal, REVISION) : new Map<string, Outcome>();
  const isOutdated =
    hasRevised && revised.size === 0 && assignment.jobs.every((job) => saved.has(jobKey(job)));
  if (isOutdated) assignment.warn?.(OUTDATED);
  else for (const [key, [job]] of saved) if (isRevised(job)) saved.delete(key);
  for (const [key, outcome] of revised) saved.set(key, outcome);
  assignment.record([...saved.values()], true);
  const record: Assignment["record"] = (outcomes, resumed) => {
    const marked = isOutdated ? [] : outcomes.filter(([job]) => isRevised(job));
    const plain = outcomes.filter((outcome) => !marked.includes(outcome));
    if (marked.length > 0) journal.append(JSON.stringify(marked), REVISION);
    if (plain.length > 0) journal.append(JSON.stringify(plain));
    assignment.record(outcomes, resumed);
  };
  await addTurnover(saved, { ...assignment, record });
  const jobs = assignment.jobs.filter((job) => !saved.has(jobKey(job)));
  if (jobs.length > 0) await runner({ ...assignment, jobs, record });
}

/**
 * A `runner` that records each finished job in a folder. The same study resumes from it after any crash, with a
 * bit-identical result; a study of other data or options is refused.
 * @param runner - What runs the unfinished jobs. Default: this machine's workers.
 * @example
 * const universe = Array.from({ length: 1260 }, () => Array.from({ length: 30 }, () => 0.02 * (Math.random() - 0.49)));
 * await rasCscv(universe, { sizes: [5], portfolios: 4, runner: studyFolder("results") });
 */
export function studyFolder(path: string, runner: Runner = runLocally): Runner {
  if (typeof path !== "string" || path === "") throw invalidOption("the folder", "a path", path);
  if (typeof runner !== "function") throw invalidOption("runner", "what redisQueue returns", runner);
  return async (assignment) => {
    const own = assignment.study.strategies.find(({ kind }) => kind === OWN_FIT);
    if (own) {
      const why = "a folder could not tell whether it has changed, so study it without one";
      throw new CrossfolioError("option", `${own.name} is a function: ${why}`);
    }
    try {
      const journal = await Journal.open(join(path, JOURNAL), await claim(path, assignment.study));
      await resume(journal, runner, assignment).finally(() => journal.close());
    } catch (cause) {
      if (!(cause instanceof Error && "syscall" in cause)) throw cause;
      const remedy = "put that right and run the study again, as what was recorded is kept";
      throw new CrossfolioError("folder-write", `cannot write to ${path} (${cause.message}): ${remedy}`, {
        cause,
      });
    }
  };
}
