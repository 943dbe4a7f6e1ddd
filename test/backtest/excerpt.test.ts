import { expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { ExcerptRoom } from "../../bindings/decisions/excerpt.ts";
import { tableOf } from "./markets.ts";

test("each excerpt has its own rows and columns, whatever came before it", () => {
  const [random, room] = [new Random(3), new ExcerptRoom()];
  const all = [...Array(200).keys()];
  const table = tableOf(all.map(String), 90, (row, i) => 1000 * row + i);
  const draw = (count) => Math.floor(count * random.uniform());
  for (let round = 0; round < 200; round++) {
    const absent = round % 10 === 9 ? 0.5 : 0.01;
    const columns = all.filter(() => random.uniform() > absent);
    const start = (round % 40) + draw(3);
    const rows = Array.from({ length: 1 + draw(Math.min(45, 2 + round)) }, (_, k) => start + k);
    const expected = rows.flatMap((row) => columns.map((column) => 1000 * row + column));
    expect(room.cut(table, { start, end: start + rows.length }, columns).join()).toBe(expected.join());
  }
});
