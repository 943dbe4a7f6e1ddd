/** A seeded market on which the hard cases of the solver were found. */
let state = 0;
function uniform() {
  state = (state + 0x6d2b79f5) | 0;
  let t = Math.imul(state ^ (state >>> 15), 1 | state);
  t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
}
const noise = () => (uniform() + uniform() + uniform() - 1.5) * 2;

/** Daily returns of stocks with one market factor. With `hasBill`, the first column is a T-bill. */
export function market(seed, assets, periods, hasBill = false) {
  state = seed;
  const traits = Array.from({ length: assets }, () => [0.5 + uniform(), 0.01 + 0.015 * uniform()]);
  const rows = Array.from({ length: periods }, () => {
    const move = 0.0004 + 0.01 * noise();
    return traits.map(([beta, own]) => beta * move + own * noise());
  });
  if (hasBill) for (const row of rows) row[0] = 8e-5 + 7e-5 * noise();
  return rows;
}
