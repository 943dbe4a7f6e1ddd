/** An append-only file of lines that survives a crash at any moment. */
import { appendFileSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { sha256 } from "./wire.ts";

const CHECKSUM_LENGTH = 16;

export class Journal {
  readonly #file: FileHandle;
  readonly #salt: string;
  #syncing: Promise<void> | undefined;
  #hasUnsynced = false;
  #syncError: unknown;

  /** @param salt - Enters every checksum, so that lines written under another do not pass. */
  static async open(path: string, salt: string): Promise<Journal> {
    return new Journal(await open(path, "a+"), salt);
  }

  private constructor(file: FileHandle, salt: string) {
    this.#file = file;
    this.#salt = salt;
  }

  /** The lines that were written whole, under this `mark`. */
  async *entries(mark = ""): AsyncGenerator<string> {
    for await (const line of this.#file.readLines({ start: 0, autoClose: false })) {
      const entry = line.slice(CHECKSUM_LENGTH + 1);
      if (line.startsWith(this.#checksum(entry, mark))) yield entry;
    }
  }

  /**
   * On return the line outlives the process. It reaches the disk with the next flush, which starts at once.
   * @param mark - Enters its checksum, so that only a reader who asks for that mark sees it.
   */
  append(entry: string, mark = ""): void {
    if (this.#syncError) throw this.#syncError;
    // The line break comes first, to part this line from a torn one.
    appendFileSync(this.#file.fd, `\n${this.#checksum(entry, mark)} ${entry}`);
    this.#hasUnsynced = true;
    this.#syncing ??= this.#sync();
  }

  async close(): Promise<void> {
    await this.#syncing;
    await this.#file.close();
    if (this.#syncError) throw this.#syncError;
  }

  /** One flush serves all the lines written during the last, so a slow disk holds up no worker. */
  async #sync(): Promise<void> {
    while (this.#hasUnsynced) {
      this.#hasUnsynced = false;
      await this.#file.datasync().catch((error) => {
        this.#syncError = error;
      });
    }
    this.#syncing = undefined;
  }

  #checksum(entry: string, mark: string): string {
    return sha256(this.#salt, mark, entry).slice(0, CHECKSUM_LENGTH);
  }
}
