/** A file that is too long to hold in memory. As with `writeFile`, a failure leaves the old one whole. */
import { appendFileSync, chmodSync, existsSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { fileError } from "./files.ts";

export class LongFile {
  readonly #path: string;
  readonly #draft: string;
  #failure: unknown;

  constructor(path: string) {
    this.#path = existsSync(path) ? realpathSync(path) : path;
    this.#draft = `${this.#path}.${crypto.randomUUID()}.part`;
    process.once("exit", () => rmSync(this.#draft, { force: true }));
  }

  /** A failure waits for `finish`, so that it does not cost the results that are printed before. */
  append(parts: Iterable<string>): void {
    if (this.#failure) return;
    try {
      for (const part of parts) appendFileSync(this.#draft, part);
    } catch (error) {
      this.#failure = error;
    }
  }

  finish(): void {
    try {
      if (this.#failure) throw this.#failure;
      appendFileSync(this.#draft, "", { flush: true });
      if (existsSync(this.#path)) chmodSync(this.#draft, statSync(this.#path).mode);
      renameSync(this.#draft, this.#path);
    } catch (error) {
      throw fileError(`cannot write ${this.#path}`, error);
    }
  }
}
