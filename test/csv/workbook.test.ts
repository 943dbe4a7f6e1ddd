/** What the cells and sheets of a workbook become. */
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { decodeFile, readTable } from "../../bindings/csv/index.ts";
import { workbookOf } from "./workbooks.ts";

const file = (name) => readFileSync(`test/csv/xlsx/${name}`);
const textOf = async (bytes, options?) => (await decodeFile(await bytes, options)).text;
const refuses = (bytes, code, message) =>
  expect(textOf(bytes)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });

/** A workbook of one sheet. Each change is a path, and what to replace in that part with what. */
const sheetOf = (rows, ...changes) =>
  workbookOf({ Data: rows }, 6, (parts) => {
    for (const [path, from, to] of changes) parts[path] = (parts[path] ?? "").replace(from, () => to);
    return parts;
  });
const inBook = (xml) => ["xl/workbook.xml", "<sheets>", `${xml}<sheets>`];
const strings = (xml) => ["xl/sharedStrings.xml", "", `<sst>${xml}</sst>`];

/** A column of numbers in a format, which is a code or the number of a built-in one. */
function formatted(format, values, ...changes) {
  const isCode = typeof format === "string";
  const code = isCode ? `<numFmt numFmtId="164" formatCode="${format.replaceAll('"', "&quot;")}"/>` : "";
  const styles = `<styleSheet><numFmts>${code}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
    <cellXfs><xf numFmtId="${isCode ? 164 : format}"/></cellXfs>
    <dxfs><dxf><numFmt numFmtId="164" formatCode="mm"/></dxf></dxfs></styleSheet>`;
  const rows = values.map((value) => `<row><c><v>${value}</v></c></row>`).join("");
  return sheetOf(rows, ["xl/styles.xml", /.*/, styles], ...changes);
}

afterEach(() => vi.unstubAllEnvs());

test.each(["chartsheet", "d1904", "far-style", "iso", "no-r", "num-dm", "pipe"])(
  "%s.xlsx gives the table of its CSV file, in any time zone",
  async (name) => {
    const { assets, dates, values } = readTable(file("prices.csv").toString());
    for (const zone of ["Europe/Berlin", "America/Los_Angeles"]) {
      vi.stubEnv("TZ", zone);
      const { text, warnings } = await decodeFile(file(`${name}.xlsx`));
      expect(readTable(text)).toMatchObject({ assets, dates, values });
      expect(warnings).toEqual([]);
    }
  },
);

describe("formats", () => {
  test.each([
    [10, 0.045, "4.5%"],
    [9, 0.07, "7%"],
    ["0.0\\ %;[Red]\\-0.0\\ %", -0.00123456789, "-0.123456789%"],
    ["0%", 12, "1200%"],
    ["0%", -1.5, "-150%"],
    ["0%", 10.0005, "1000.05%"],
    ["0%", 0, "0%"],
    ["0%", 1.5e-7, "1.5e-5%"],
    ['0.00"%"', 4.5, "4.5%"],
    ["0.00\\%", 4.5, "4.5%"],
    ["0.00_%", 4.5, "4.5"],
    ['_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', -1234.567, "-1234.567 $"],
    ["#,##0.00\\ [$€-407]", 5, "5 €"],
    ['0 "days"', 45000, "45000"],
    ["#,##0.00 DM", 45000, "45000"],
    ['#,##0,,"M"', 1234567, "1234567"],
    ["0.00-", 1.5, "1.5"],
    ["0.00E+00", 1.5, "1.5"],
    ["[unknown", 1.5, "1.5"],
    ["000000", 1, "000001"],
    [14, 45000, "2023-03-15"],
    [31, 45000, "2023-03-15"],
    [57, 45000, "2023-03-15"],
    ["[$-F800]dddd\\,\\ mmmm\\ dd", 44999.99999999999, "2023-03-15"],
    ['yyyy"年"m"月"', 45000.75, "2023-03-15T18:00:00"],
    [14, 31, "1900-01-31"],
    [14, 61, "1900-03-01"],
    [14, -10560, "1871-01-31"],
    [14, 20240102, "20240102"],
    [20, 0.5, "12:00:00"],
  ])("%j makes of %d the text %s", async (format, value, text) =>
    expect(await textOf(formatted(format, [value]))).toBe(text),
  );

  test("a percentage keeps every digit", async () => {
    const values = fc.sample(fc.double({ min: -1e3, max: 1e3, noNaN: true }), { numRuns: 200, seed: 1 });
    values.push(...Array.from({ length: 2000 }, (_, i) => (i - 1000) / 997));
    const stored = (await textOf(formatted(10, values))).split("\n").map((cell) => {
      const [digits, exponent = 0] = cell.slice(0, -1).split("e");
      return Number(`${digits}e${exponent - 2}`);
    });
    expect(stored).toEqual(values.map((value) => value + 0));
    expect(await textOf(formatted(10, [0.045]), { decimal: "," })).toBe('"4,5%"');
    expect((await textOf(file("rf-percent.xlsx"))).split("\n")[1]).toBe("2022-01-03,4.5%");
  });

  test.each(["1", "true"])("days count from 1904 where date1904 is %s", async (flag) =>
    expect(await textOf(formatted(14, [0.25, 1, 43102], inBook(`<workbookPr date1904="${flag}"/>`)))).toBe(
      "06:00:00\n1904-01-02\n2022-01-03",
    ),
  );

  test.each([
    ["2024-01-02", "2024-01-02"],
    ["2024-01-02T00:00:00.000Z", "2024-01-02"],
    ["2024-01-02T23:30:00-05:00", "2024-01-02T23:30:00"],
    ["1899-12-30T10:00:00", "10:00:00"],
  ])("the date %s stays as it is written", async (stored, text) =>
    expect(await textOf(sheetOf(`<row><c t="d"><v>${stored}</v></c></row>`))).toBe(text),
  );
});

describe("formulas", () => {
  const withCell = (cell, ...changes) => sheetOf(`<row r="3"><c><v>1</v></c>${cell}</row>`, ...changes);
  const toBeComputed = inBook('<calcPr fullCalcOnLoad="1"/>');

  test("one without a stored value is refused, naming the cell", async () => {
    await refuses(file("bounds-pandas.xlsx"), "workbook", /formula in cell B2 of the sheet Sheet1/);
    for (const cell of ["<c><f>1/5</f></c>", '<c t="str"><f>A1</f></c>', '<c><f t="shared" si="0"/><v/></c>'])
      await refuses(withCell(cell), "workbook", /cell B3/);
  });

  test("so is the 0 that a program stores in place of a result", () =>
    refuses(withCell("<c><f>1/5</f><v>0</v></c>", toBeComputed), "workbook", /cell B3/));

  test("a stored result is read, even 0, an empty text or an error", async () => {
    const cells = `<c><f>1-1</f><v>0</v></c><c t="str"><f>""</f><v></v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c>`;
    expect(await textOf(withCell(cells))).toBe(",,,\n,,,\n1,0,,#DIV/0!");
    expect(await textOf(withCell("<c><f>1/5</f><v>0.2</v></c>", toBeComputed))).toMatch(/1,0.2$/);
  });

  test("one on another sheet does no harm", async () =>
    expect(await textOf(workbookOf({ A: [[1]], B: "<row><c><f>1/5</f></c></row>" }))).toBe("1"));
});

describe("sheets", () => {
  test("a hidden one is read only by its name", async () => {
    const bytes = file("bounds-hidden.xlsx");
    const visible = { sheet: "Limits", text: expect.stringContaining("AAA,0.2"), warnings: [] };
    for (const options of [{}, { sheet: 1 }]) expect(await decodeFile(bytes, options)).toEqual(visible);
    expect(await textOf(bytes, { sheet: "2023" })).toContain("AAA,0.9");
    const hide = ["xl/workbook.xml", "<sheet ", '<sheet state="hidden" '];
    await refuses(sheetOf([[1]], hide), "empty", /hidden one \(Data\)/);
  });

  test("parts are found wherever their relations lead, with any prefix", async () => {
    const relations = (type, target) =>
      `<Relationships><Relationship Id="a" Type="http://purl.oclc.org/ooxml/officeDocument/relationships/${type}" Target="${target}"/></Relationships>`;
    const parts = {
      "_rels/.rels": relations("officeDocument", "b/book.xml"),
      "b/book.xml": `<x:workbook><x:sheets><x:sheet name='P&amp;L' rel:id='a'/></x:sheets></x:workbook>`,
      "b/_rels/book.xml.rels": relations("worksheet", "/My%20Sheet.xml"),
      "my sheet.xml": "<x:worksheet>\n <x:row>\n <x:c>\n <x:v>7</x:v>\n </x:c>\n </x:row>\n</x:worksheet>",
    };
    expect(await decodeFile(await workbookOf({}, 6, () => parts))).toMatchObject({ sheet: "P&L", text: "7" });
  });

  test("a sheet or a text that is missing is damage, not a blank", async () => {
    await refuses(sheetOf([[1]], ["xl/workbook.xml", '"r0"', '"r9"']), "workbook", /damaged/);
    await refuses(sheetOf('<row><c t="s"><v>0</v></c></row>'), "workbook", /damaged/);
    await refuses(
      sheetOf([[1]], ["xl/workbook.xml", "</sheets>", `<sheet name="Twin" r:id="r0"/></sheets>`]),
      "workbook",
      /damaged/,
    );
  });
});

describe("cells", () => {
  test("a text is its runs, without phonetic guides", async () => {
    const rich = "<r><t>トヨタ</t></r><r><t> &amp; Co_x002E_</t></r><rPh><t>とよた</t></rPh>";
    const row = `<row><c t="s"><v>1</v></c><c t="inlineStr"><is>${rich}</is></c><c t="b"><v>1</v></c>
      <c t="inlineStr"><is><t><![CDATA[<A>]]></t></is></c></row>`;
    expect(await textOf(sheetOf(row, strings(`<si><t/></si><si>${rich}</si>`)))).toBe(
      "トヨタ & Co.,トヨタ & Co.,true,<A>",
    );
  });

  test("each lands where its reference says, or after the one before", async () => {
    const rows = `<row r="3"><c r="c3"><v>1</v></c><c><v>2</v></c><c r="A3"><v>3</v></c></row>
      <row><c/><c><v>4</v></c></row><row r="1"><c><v>5</v></c></row>`;
    expect(await textOf(sheetOf(rows))).toBe("5,,,\n,,,\n3,,1,2\n,4,,");
  });

  test.each(["a;b", "a\tb", "|a|b|", 'a, "b"'])("the text %j is not taken for separators", async (note) => {
    const rows = [["Date", "A", note], ...["2024-01-02", "2024-01-03"].map((day) => [day, 1.234, note])];
    expect(readTable(await textOf(sheetOf(rows)))).toMatchObject({
      assets: ["A"],
      values: Float64Array.of(1.234, 1.234),
    });
  });

  test("a value far from the table is named, and no grid is made for it", async () => {
    await refuses(file("stray-cell.xlsx"), "too-large", /AZ1048576/);
    await refuses(file("lower-case-ref.xlsx"), "too-large", /XFD100000/);
    const wide = `<row><c r="XFD1"><v>1</v></c></row>${"<row><c><v>1</v></c></row>".repeat(300)}`;
    await refuses(sheetOf(wide), "too-large", /as XFD1:/);
    await refuses(sheetOf('<row><c r="XFE1"><v>1</v></c></row>'), "workbook", /damaged/);
  });

  test("one long text cannot be repeated into a huge one", () => {
    const row = `<row>${'<c t="s"><v>0</v></c>'.repeat(10_000)}</row>`;
    return refuses(sheetOf(row, strings(`<si><t>${"a".repeat(30_000)}</t></si>`)), "too-large", /256 MiB/);
  });
});
