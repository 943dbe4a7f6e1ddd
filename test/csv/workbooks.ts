/** Writes small `.xlsx` workbooks. */
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";

const DAY_STYLE = 1;

/** A Date is a day, text that starts with # an error, and undefined no cell. */
function cellOf(value, place) {
  if (value === undefined) return "";
  if (value instanceof Date)
    return `<c r="${place}" s="${DAY_STYLE}"><v>${value.getTime() / 864e5 + 25_569}</v></c>`;
  if (typeof value === "number") return `<c r="${place}"><v>${value}</v></c>`;
  if (value.startsWith("#")) return `<c r="${place}" t="e"><v>${value}</v></c>`;
  return `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
}

const rowOf = (cells, row) =>
  `<row r="${row + 1}">${cells.map((cell, at) => cellOf(cell, String.fromCharCode(65 + at) + (row + 1))).join("")}</row>`;

/**
 * @param sheets - By name: rows of cells, or the XML of the rows.
 * @param edit - Changes the parts, by path, before they are packed.
 */
export async function workbookOf(sheets, level = 6, edit = (parts) => parts) {
  const each = (write) => Object.keys(sheets).map(write).join("");
  const relation = (id, kind, target) =>
    `<Relationship Id="${id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${kind}" Target="${target}"/>`;
  const parts = {
    "xl/workbook.xml": `<workbook><sheets>${each((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((_, at) => relation(`r${at}`, "worksheet", `worksheets/sheet${at}.xml`))}${relation("s", "styles", "styles.xml")}${relation("t", "sharedStrings", "sharedStrings.xml")}</Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
  };
  for (const [at, rows] of Object.values(sheets).entries()) {
    const xml = typeof rows === "string" ? rows : rows.map(rowOf).join("");
    parts[`xl/worksheets/sheet${at}.xml`] = `<worksheet><sheetData>${xml}</sheetData></worksheet>`;
  }
  const writer = new ZipWriter(new Uint8ArrayWriter(), { level, useWebWorkers: false, zip64: false });
  for (const [name, xml] of Object.entries(edit(parts))) await writer.add(name, new TextReader(xml));
  return Buffer.from(await writer.close());
}
