import type { ErrorCode, WarningCode } from "./codes.ts";
import { type Message, render } from "./message.ts";

/** One side of a limit, in the measure in which it was given. */
export interface NamedLimit<Kind extends string = string> {
  kind: Kind;
  /** That of the asset, the group, the exposure or the risk, or else that of the option, such as `maxTurnover`. */
  name: string;
  /** Its place in `groups`, `exposures` or `maxRisk`. */
  index?: number;
  side: "min" | "max";
  limit: number;
}

/**
 * Every failure that the input can cause. `code` is stable, for programs; `message` names the
 * argument, asset or date at fault and what to do about it.
 */
export class CrossfolioError extends Error {
  override readonly name = "CrossfolioError";
  readonly code: ErrorCode;
  /** The message, with the options that it names kept apart, for an interface that has its own controls. */
  readonly parts: Message;
  /** With `infeasible`: the limits that cannot be met together. The bounds and the budget may take part unlisted. */
  declare readonly conflicts?: readonly NamedLimit[];

  /** @param options - The conflicts of a `cause` carry over. */
  constructor(
    code: ErrorCode,
    message: string | Message,
    options?: ErrorOptions & Pick<CrossfolioError, "conflicts">,
  ) {
    super(typeof message === "string" ? message : render(message), options);
    this.parts = typeof message === "string" ? [message] : message;
    this.code = code;
    if (code === "infeasible")
      this.conflicts = options?.conflicts ?? (options?.cause as CrossfolioError | undefined)?.conflicts ?? [];
  }
}

/** Something that the user should know about a result that is nevertheless valid. */
export interface Warning {
  code: WarningCode;
  message: string;
  /** As in `CrossfolioError`, where the message names an option. */
  parts?: Message;
}

const NAMES_SHOWN = 8;

/** Lists names in a message, cut short where there are many. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and ${names.length - NAMES_SHOWN} more` : shown;
}

/** Shows an unexpected value in a message, so that the text "1" differs from the number 1. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return "length" in value && typeof value.length === "number" ? `a list of ${value.length}` : "an object";
}
