/** A file's bytes into CSV text. */
import { checkOptions, checkText, invalidOption } from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { DecodeOptions } from "./types.ts";
import { quoted } from "./wording.ts";

export interface Decoded {
  text: string;
  /** The sheet that was read, if the file is a workbook. */
  sheet?: string;
  warnings: Warning[];
}

const WORKBOOK = /\.xls[xm](?:\.gz)?$/i;
const OTHER_FORMATS = /\.(xls|xlsb|ods|numbers|json|jsonl|parquet|pdf|zip)(?:\.gz)?$/i;
/** The first bytes of gzip data and of a workbook, whatever the file's name. */
const SIGNATURES = { gzip: [0x1f, 0x8b], zip: [0x50, 0x4b, 3, 4] };
const BYTE_ORDER_MARKS = { "utf-8": [0xef, 0xbb, 0xbf], "utf-16le": [0xff, 0xfe], "utf-16be": [0xfe, 0xff] };
/** Engines hold no longer text. */
const MOST_TEXT_MIB = 511;
const COMMON_ENCODINGS = control("encoding", "windows-1252", "gbk", "shift_jis", "utf-16");

/**
 * Gives the text of a CSV file, gzipped or not, or one sheet of an `.xlsx` workbook as CSV text. The code for
 * workbooks is loaded on first need.
 * A workbook's dates are as shown, in any time zone and under the 1900 or the 1904 system. Hidden rows and columns
 * are read, but a hidden sheet only if `sheet` names it. A value far outside the table is refused: from 2,097,152
 * cells on, more than one in a hundred must hold something.
 * @throws CrossfolioError `encoding`, `format` or `workbook` if the bytes are neither.
 * @example
 * const bytes = Uint8Array.from("Nestlé\n100\n125", (letter) => letter.charCodeAt(0));
 * readReturns((await decodeFile(bytes, { encoding: "windows-1252" })).text).assets; // ["Nestlé"]
 */
export async function decodeFile(stored: Uint8Array, options: DecodeOptions = {}): Promise<Decoded> {
  checkOptions("decodeFile", options, ["name", "encoding", "sheet", "decimal"]);
  if (!(stored instanceof Uint8Array)) throw invalidOption("bytes", "a Uint8Array", stored);
  const name = checkText("name", options.name ?? "");
  const format = OTHER_FORMATS.exec(name)?.[1].toLowerCase();
  if (format) {
    const kind = format.startsWith("json") ? "JSON" : `.${format}`;
    throw new CrossfolioError("format", `${kind} files are not read: save the table as CSV or as .xlsx`);
  }
  const bytes = startsWith(stored, SIGNATURES.gzip) ? await gunzip(stored) : stored;
  if (WORKBOOK.test(name) || startsWith(bytes, SIGNATURES.zip)) {
    return (await import("./workbook.ts")).readWorkbook(bytes, options);
  }
  return { text: decodeText(bytes, options.encoding), warnings: [] };
}

const startsWith = (bytes: Uint8Array, signature: readonly number[]): boolean =>
  signature.every((byte, at) => bytes[at] === byte);

function checkLength(bytes: number): void {
  if (bytes <= MOST_TEXT_MIB * 2 ** 20) return;
  throw new CrossfolioError("too-large", `the text exceeds ${MOST_TEXT_MIB} MiB: split it by asset`);
}

async function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  let length = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      length += chunk.length;
      checkLength(length);
      output.enqueue(chunk);
    },
  });
  const packed = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream();
  try {
    return new Uint8Array(
      await new Response(
        packed.pipeThrough(new DecompressionStream("gzip")).pipeThrough(meter),
      ).arrayBuffer(),
    );
  } catch (cause) {
    checkLength(length);
    throw new CrossfolioError("file", "the gzip data is damaged or cut short: fetch the file again", {
      cause,
    });
  }
}

function decodeText(bytes: Uint8Array, encoding?: string): string {
  checkLength(bytes.length);
  const decoder = decoderOf(encoding);
  checkEncoding(bytes, decoder.encoding);
  try {
    // Unless it streams, Node 20 takes windows-1252 for Latin-1, which has no euro sign.
    return decoder.decode(bytes, { stream: encoding !== undefined }) + decoder.decode();
  } catch (cause) {
    const fix = phrase`name its encoding, such as ${COMMON_ENCODINGS}, or save it as CSV UTF-8`;
    throw new CrossfolioError("encoding", phrase`the file is not ${encoding ?? "UTF-8"} text: ${fix}`, {
      cause,
    });
  }
}

/** Refuses a file that shows another encoding at its start, as the wrong one would still make some text of it. */
function checkEncoding(bytes: Uint8Array, given: string): void {
  let [shown] = Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => startsWith(bytes, mark)) ?? [];
  if (given.startsWith("utf-16")) shown ??= byteOrderOf(bytes);
  if (shown === undefined || shown === given) return;
  const fix = phrase`read it with ${control("encoding", shown)}`;
  throw new CrossfolioError("encoding", phrase`the file is ${shown} text, not ${given}: ${fix}`);
}

/** Of UTF-16 without a mark. Digits and separators have a high byte of 0, and a table is mostly those. */
function byteOrderOf(bytes: Uint8Array): string | undefined {
  const zeros = [0, 0];
  for (const [at, byte] of bytes.subarray(0, 4096).entries()) if (byte === 0) zeros[at % 2]++;
  if (zeros[0] === zeros[1]) return undefined;
  return zeros[0] > zeros[1] ? "utf-16be" : "utf-16le";
}

function decoderOf(encoding = "utf-8"): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new CrossfolioError(
      "option",
      phrase`no encoding is named ${quoted(String(encoding))}: use one such as ${COMMON_ENCODINGS}`,
    );
  }
}
