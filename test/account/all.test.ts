import { expect, test } from "vitest";
import { rebalance, rebalanceAll } from "../../bindings/account/index.ts";
import { CrossfolioError } from "../../bindings/index.ts";
import { accounts, expected, FAULTS, market, policy } from "./book.ts";

test.each([0, 1, 3, undefined])(
  "%s workers give the results and the errors of rebalance, in order",
  async (workers) => {
    const results = await rebalanceAll(accounts, market, policy, { workers });
    expect(results).toStrictEqual(expected);
    const faults = results.flatMap((result, at) =>
      result instanceof CrossfolioError ? [[at, result.code]] : [],
    );
    expect(Object.fromEntries(faults)).toEqual(FAULTS);
  },
);

test("an account's own policy overrides, and stays with it", () => {
  const benchmark = Array.from(accounts[3].policy.benchmark);
  expect(expected[3]).toMatchObject({ tax: { due: 0 }, account: { policy: { tax: null, benchmark } } });
  const stored = JSON.parse(JSON.stringify(expected[3].account));
  const [again, direct] = [stored, expected[3].account].map((own) => rebalance(own, market, policy));
  expect([again.trades, again.loss]).toEqual([direct.trades, direct.loss]);
});

test("an account that cannot travel stops no other", async () => {
  const lot = { ...accounts[0].lots[0], serial: 1n };
  const results = await rebalanceAll([{ cash: 0, lots: [lot] }, accounts[0]], market, policy, { workers: 1 });
  expect(results).toMatchObject([{ code: "worker-failed" }, expected[0]]);
});

test("accounts may bring all their benchmarks, but a fault that all share is thrown", async () => {
  const { benchmark, ...rest } = policy;
  const [result] = await rebalanceAll([{ ...accounts[0], policy: { benchmark } }], market, rest);
  expect(result.trades).toEqual(expected[0].trades);
  await expect(rebalanceAll([accounts[0]], market, rest)).rejects.toThrow(/needs the option benchmark/);
  await expect(rebalanceAll(accounts, { ...market, prices: [] }, policy)).rejects.toMatchObject({
    code: "price",
  });
  await expect(rebalanceAll(accounts, market, policy, { threads: 2 })).rejects.toMatchObject({
    code: "option",
  });
  expect(await rebalanceAll([], market, policy, { workers: 2 })).toEqual([]);
});

test.each([0, 2])(
  "with %i workers, progress counts each account once, and a signal stops the work",
  async (workers) => {
    const steps = [];
    await rebalanceAll(accounts, market, policy, { workers, onProgress: ({ done }) => steps.push(done) });
    expect(steps).toEqual([...Array(101).keys()]);

    const controller = new AbortController();
    const onProgress = ({ done }) => done > 10 && controller.abort("enough");
    await expect(
      rebalanceAll(accounts, market, policy, { workers, onProgress, signal: controller.signal }),
    ).rejects.toBe("enough");
  },
);
