/** All that goes to standard error, and the rule that keeps users' text from steering a terminal. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { type Control, type Message, partsOf, phrase, render } from "../data/message.ts";

/** Control characters, and the marks that reorder or break a line. */
export const CONTROLS = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

export const plain = (text: string): string => text.replace(/[\t\r\n]+/g, " ").replace(CONTROLS, "");

/** The `user:password@` of each URL among the arguments, which may hold any character. */
const CREDENTIALS = process.argv.flatMap((argument) => plain(argument).match(/(?<=:\/\/).+@/) ?? []);

/** A mistyped command can put the queue's URL into any message. */
const withoutPassword = (text: string): string =>
  CREDENTIALS.reduce((masked, secret) => masked.replaceAll(secret, "***@"), text)
    .replace(/(:\/\/)(?!\[)\S*@/g, "$1***@")
    .replace(/(password=)[^&\s']*/gi, "$1***");

export const flagOf = (option: string): string =>
  `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

function asFlag({ option, values }: Control): string {
  const words = values.map((value) => (/^\w[\w=.:/-]*$|^-$/.test(value) ? value : JSON.stringify(value)));
  return `${flagOf(option)} ${words.join(" or ")}`.trimEnd();
}

/** The message of an error or a warning, with a flag for each option that it names. */
export const textOf = (said: { message: string; parts?: Message }): string => render(partsOf(said), asFlag);

export function say(line: string): void {
  process.stderr.write(`${withoutPassword(plain(line))}\n`);
}

export const warnNow = (warning: Warning): void => say(`warning: ${textOf(warning)} [${warning.code}]`);

export const usageError = (message: string): CrossfolioError => new CrossfolioError("usage", message);

/** Throws an error again, with `subject`, such as a file or a strategy, before its message. */
export const blame =
  (subject: string) =>
  (error: unknown): never => {
    if (!(error instanceof CrossfolioError)) throw error;
    throw new CrossfolioError(error.code, phrase`${subject}: ${error.parts}`);
  };

export function about<Result>(subject: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    return blame(subject)(error);
  }
}

/** Runs `work`, whose `option` the user sets by another name, as `column` is `--group-column` for groups. */
export function calling<Result>(option: string, name: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CrossfolioError)) throw error;
    const parts = error.parts.map((part) =>
      typeof part !== "string" && part.option === option ? { ...part, option: name } : part,
    );
    throw new CrossfolioError(error.code, parts);
  }
}

/** Tells the user at once, and remembers what it said for the JSON output and the report. */
export class Log {
  /** Of the files that it may speak of. */
  readonly paths: string[] = [];
  readonly notes: string[] = [];
  readonly warnings: Warning[] = [];

  note(text: string): void {
    if (this.notes.includes(text)) return;
    this.notes.push(text);
    say(text);
  }

  /** What was said of the whole run is not said again of each subject. */
  warn(warnings: readonly Warning[], subject?: string): void {
    for (const warning of warnings) {
      const { code } = warning;
      const own = textOf(warning);
      if (this.warnings.some(({ message }) => message === own)) continue;
      const message = subject === undefined ? own : `${subject}: ${own}`;
      this.warnings.push({ code, message });
      warnNow({ code, message });
    }
  }
}
