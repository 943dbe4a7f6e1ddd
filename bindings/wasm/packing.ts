/**
 * WebAssembly as ASCII text that gzip shrinks as well as the bytes themselves. Base64 hides two repeats in three
 * from it, and comes out 30% larger. Here each common byte is one character, and each rare one is two.
 */

export interface Packed {
  /** All 256 bytes, the most common first. */
  alphabet: readonly number[];
  /** Each byte's place in `alphabet`. */
  text: string;
}

/** The characters run from `#`, and the two after the first `SINGLES` of them start a pair. */
const FIRST = 35;
const SINGLES = 88;

export function pack(bytes: Uint8Array): Packed {
  const counts = new Array<number>(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const alphabet = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const codes: string[] = [];
  for (const [place, byte] of alphabet.entries()) {
    const lead = place < SINGLES ? [] : [SINGLES + Math.floor(place / SINGLES) - 1];
    codes[byte] = String.fromCharCode(...[...lead, place % SINGLES].map((code) => FIRST + code));
  }
  return { alphabet, text: Array.from(bytes, (byte) => codes[byte]).join("") };
}

export function unpack({ alphabet, text }: Packed): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at) - FIRST;
    bytes[count++] =
      alphabet[code < SINGLES ? code : (code - SINGLES + 1) * SINGLES + text.charCodeAt(++at) - FIRST];
  }
  return bytes.subarray(0, count);
}
