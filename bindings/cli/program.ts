/** The parser of the command line, and its help. */
import { createRequire } from "node:module";
import { Command } from "commander";
import { COMMANDS } from "./definitions.ts";
import { say } from "./terminal.ts";

const examplesText = (examples: readonly string[]): string =>
  `\nExamples:\n${examples.map((example) => `  crossfolio ${example}`).join("\n")}`;

/** A flag of another command is no misspelling, so say where it belongs. */
function rephrase(message: string, command: string): string {
  const unknown = /unknown option '(--[\w-]+)/.exec(message)?.[1];
  const owners = Object.keys(COMMANDS).filter((name) =>
    Object.values(COMMANDS[name].flags).some((options) => options.some(({ long }) => long === unknown)),
  );
  if (owners.length === 0) return message.trim();
  return `error: ${unknown} has no meaning for ${command}: it is a flag of ${owners.join(", ")}`;
}

export function program(): Command {
  const { version } = createRequire(import.meta.url)("crossfolio/package.json");
  const root = new Command("crossfolio")
    .description("Exact portfolio optimization, with transfer learning across markets and tests against 1/N.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (message) => say(message.trim()) })
    .addHelpText("after", examplesText(["demo", "optimize prices.csv", "backtest --help"]))
    .addHelpText("afterAll", "\nExit status: 0 on success, 1 for bad data, 2 for bad usage.");
  for (const [name, { summary, files, flags, examples, load }] of Object.entries(COMMANDS)) {
    const command = root
      .command(name)
      .description(summary)
      .configureOutput({ outputError: (message) => say(rephrase(message, name)) })
      .addHelpText("after", examplesText(examples))
      .action(async () => {
        const [{ run }, { settleFileFlags }] = await Promise.all([load(), import("./file-flags.ts")]);
        await run(await settleFileFlags(command.opts(), command.args), command.args);
      });
    if (files) command.argument(...files);
    for (const [heading, options] of Object.entries(flags)) {
      // Commands share some options, under headings of their own.
      for (const option of options) command.addOption(Object.create(option).helpGroup(`${heading}:`));
    }
  }
  return root;
}
