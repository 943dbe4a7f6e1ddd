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
  // In place, and with few names to look up, as this runs once and before the engine has compiled it.
  const bytes = new TextEncoder().encode(text);
  const [first, singles, { length }] = [FIRST, SINGLES, bytes];
  let count = 0;
  for (let at = 0; at < length; ) {
    const code = bytes[at++] - first;
    bytes[count++] = alphabet[code < singles ? code : (code - singles + 1) * singles + bytes[at++] - first];
  }
  return bytes.subarray(0, count);
}
