/** Runs the jobs of a study on this machine. */
import { runTasks } from "../pool/threads.ts";
import { batchesOf, type Runner } from "./jobs.ts";
import { COMPUTE } from "./routines.ts";

export const runLocally: Runner = ({ study, jobs, ...controls }) =>
  runTasks(COMPUTE, study, batchesOf(study, jobs).values(), controls);
