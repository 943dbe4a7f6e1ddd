import { expect, test } from "vitest";
import { cscv } from "../../../bindings/study/index.ts";
import { redisQueue, serveQueue } from "../../../bindings/study/node/index.ts";
import { serverOf } from "../../../bindings/study/node/url.ts";
import { packStudy, unpackStudy } from "../../../bindings/study/node/wire.ts";
import { expectError } from "../../support/expect.ts";
import { expectRefusal } from "../expect.ts";
import { market } from "../market.ts";

test.each([
  "",
  "localhost:6379",
  "http://:hunter2@host",
  "redis://:hunter2#@host",
  "redis://",
  "redis://:hunter2%off@host",
  "redis://a%:hunter2@host",
  "redis://:hunter2@host/abc",
  "redis://host/1/2",
  "redis://host/-1",
  "redis://host/1.5",
  "redis://host:0",
  "redis://host?password=hunter2",
  "redis://user:12/hunter2@host",
])("the queue %j is refused without being repeated", async (url) => {
  expectError(() => redisQueue(url), "option", /^(?!.*hunter2).*redis:\/\//);
  await expectRefusal(serveQueue(url), "option", /^(?!.*hunter2).*redis:\/\//);
});

test.each([
  ["redis://host", { host: "host", port: 6379, db: 0, tls: undefined }],
  ["REDIS://me:50%25off@host:7/3", { username: "me", password: "50%off", port: 7, db: 3, tls: undefined }],
  [" Rediss://host/", { db: 0, tls: { servername: "host" } }],
  ["rediss://[::1]:7", { host: "::1", tls: {} }],
])("the queue %j is read", (url, expected) => {
  const { options } = serverOf(url);
  expect(options).toMatchObject(expected);
  expect(options.tls).toEqual(expected.tls);
});

test("a study survives the wire, with its sources, infinite bounds and odd names", async () => {
  const table = { ...market(3, 900), assets: ["__proto__", "$number", "<b>"] };
  const strategies = [
    { kind: "pool", window: 60, bounds: [JSON.parse('{ "__proto__": 0.1, "$number": 0 }'), Infinity] },
  ];
  const runner = async ({ study }) => {
    expect(study.sources).toHaveLength(1);
    expect(unpackStudy(packStudy(study))).toEqual(study);
    throw new Error("compared");
  };
  await expect(cscv(table, { strategies, sources: [market(3, 950, 2)], runner })).rejects.toThrow("compared");
});
