#!/usr/bin/env node
/** The entry of the command. Whatever goes wrong ends in one line and an exit status, never a stack trace. */
import { CommanderError } from "commander";
import { CrossfolioError } from "../data/errors.ts";
import { program } from "./program.ts";
import { say, textOf } from "./terminal.ts";

const BAD_DATA = 1;
const BAD_USAGE = 2;
const USAGE_CODES = ["usage", "option", "sources"];

function explain(error: unknown): number {
  // Commander has said its piece already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  if (error instanceof CrossfolioError) {
    say(`error: ${textOf(error)} [${error.code}]`);
    return USAGE_CODES.includes(error.code) ? BAD_USAGE : BAD_DATA;
  }
  say(`error: ${error instanceof Error ? error.message : error} [unexpected]`);
  return BAD_DATA;
}

process.on("uncaughtException", (error) => process.exit(explain(error)));
// A reader that has seen enough, such as `head`, is no failure, and files must still be written.
process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
  if (code !== "EPIPE")
    process.exitCode = explain(new CrossfolioError("file", `standard output: ${message}`));
});
process.stderr.on("error", () => {});

try {
  await program().parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}
