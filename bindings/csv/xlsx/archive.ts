/** The parts of a workbook. zip.js unpacks each on demand, and holds it to its stated size and its checksum. */
import {
  type FileEntry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import { CrossfolioError } from "../../data/errors.ts";
import { elementsAt } from "./xml.ts";

/** About 6 million numbers. */
export const MOST_UNPACKED_MIB = 256;
/** Sheets pack to a tenth or a twentieth, so a part of some size that packs better than this holds no table. */
const BOMB = { ratio: 200, bytes: 2 ** 23 };
const MOST_PARTS = 10_000;

/** A pointer from one part to another. */
export interface Relation {
  id?: string;
  /** The last word of its type: "worksheet", "styles". */
  kind?: string;
  path: string;
}

export interface Archive {
  /** @throws if there is no such part. */
  read(path: string): Promise<string>;
  /** Those that lead to a part which is there. The path "" stands for the whole file. */
  relationsOf(path: string): Promise<Relation[]>;
}

/** Paths are URLs, whose case does not matter. */
const resolve = (path: string, from = ""): string =>
  new URL(path, `file:///${from}`).pathname.slice(1).toLowerCase();

export async function openArchive(bytes: Uint8Array): Promise<Archive> {
  const parts = await listParts(bytes);
  const read = async (path: string): Promise<string> => {
    const part = parts.get(path);
    if (!part) throw new Error(`${path} is missing`);
    return new TextDecoder().decode(await part.getData(new Uint8ArrayWriter()));
  };
  const relationsOf = async (path: string): Promise<Relation[]> => {
    const list = resolve(`_rels/${path.split("/").at(-1)}.rels`, path);
    if (!parts.has(list)) return [];
    return elementsAt(await read(list), "Relationships/Relationship")
      .map(({ Id, Type, Target = "" }) => ({
        id: Id,
        kind: Type?.split("/").at(-1),
        path: resolve(Target, path),
      }))
      .filter((relation) => parts.has(relation.path));
  };
  return { read, relationsOf };
}

async function listParts(bytes: Uint8Array): Promise<Map<string, FileEntry>> {
  const reader = new ZipReader(new Uint8ArrayReader(bytes), { checkSignature: true, useWebWorkers: false });
  const parts = new Map<string, FileEntry>();
  let count = 0;
  let size = 0;
  for await (const entry of reader.getEntriesGenerator()) {
    if (entry.directory || !/\.(?:xml|rels)$/i.test(entry.filename)) continue;
    parts.set(resolve(entry.filename), entry);
    size += entry.uncompressedSize;
    const isBomb = entry.uncompressedSize > Math.max(BOMB.bytes, BOMB.ratio * entry.compressedSize);
    if (isBomb || size > MOST_UNPACKED_MIB * 2 ** 20 || ++count > MOST_PARTS) throw tooLarge();
  }
  return parts;
}

export function tooLarge(): CrossfolioError {
  const limits = `${MOST_UNPACKED_MIB} MiB, ${BOMB.ratio} times its size or ${MOST_PARTS} parts`;
  return new CrossfolioError(
    "too-large",
    `the workbook unpacks to more than ${limits}: save the sheet as CSV`,
  );
}
