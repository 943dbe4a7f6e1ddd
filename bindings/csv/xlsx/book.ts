/** A workbook's list of sheets (ECMA-376, part 1, section 18). */
import type { Decimal } from "../types.ts";
import { openArchive } from "./archive.ts";
import { type Cells, readCells, readStrings, type Shared } from "./cells.ts";
import { spellingsOf } from "./formats.ts";
import { elementsAt } from "./xml.ts";

export interface Tab {
  name: string;
  isHidden: boolean;
  /** Unpacks and parses the sheet. That of a chart has no cells. */
  read(): Promise<Cells>;
}

const USUAL_PATH = "xl/workbook.xml";

const isTrue = (flag?: string): boolean => flag === "1" || flag === "true";

/** @throws Any error, here or in `read`, if the file is damaged. */
export async function openBook(bytes: Uint8Array, decimal: Decimal): Promise<Tab[]> {
  const { read, relationsOf } = await openArchive(bytes);
  const path = (await relationsOf("")).find(({ kind }) => kind === "officeDocument")?.path ?? USUAL_PATH;
  const book = await read(path);
  const sheets = elementsAt(book, "sheets/sheet");
  if (sheets.length === 0) throw new Error("there are no sheets");

  const relations = await relationsOf(path);
  const [strings, styles] = await Promise.all(
    ["sharedStrings", "styles"].map((wanted) => {
      const relation = relations.find(({ kind }) => kind === wanted);
      return relation && read(relation.path);
    }),
  );
  const isFrom1904 = isTrue(elementsAt(book, "workbook/workbookPr")[0]?.date1904);
  const shared: Shared = {
    strings: strings ? readStrings(strings) : [],
    spellingOf: spellingsOf(styles, { decimal, isFrom1904 }),
    hasPlaceholders: isTrue(elementsAt(book, "workbook/calcPr")[0]?.fullCalcOnLoad),
  };
  const pathsById = new Map(relations.map(({ id, path }) => [id, path]));
  const paths = sheets.map(({ id }) => pathsById.get(id) ?? `the sheet ${id}`);
  // Or else a small file could list one large part many times.
  if (new Set(paths).size < paths.length) throw new Error("two sheets share their cells");
  return sheets.map(({ name = "", state = "visible" }, at) => ({
    name,
    isHidden: state !== "visible",
    read: async () => readCells(await read(paths[at]), shared),
  }));
}
