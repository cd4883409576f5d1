import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { caller, gatewayWith } from "../calls/rig.js";
import { errorCodeOf, textOf } from "../support/clients.js";
import { ON_POSTGRES } from "../support/sandbox.js";
import { accept, errorOf, member, remove, TOOLS, user } from "./rig.js";

const get = { name: "up__get_note", arguments: {} };
const monthly = (calls) => ({ quota: { calls, per: "month" } });

test("a quota is exact across gateways, and resets with the UTC calendar", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2031-12-31T23:58:00Z") });
  onTestFinished(() => vi.useRealTimers());
  const { gateway, box, call, sent } = await gatewayWith(TOOLS, monthly(5));
  const gateways = [gateway, await box.open()];
  await Promise.allSettled(Array.from({ length: 12 }, (_, at) => gateways[at % 2].call(caller, get)));
  expect(sent()).toHaveLength(5);
  const refused = await call(get.name, {});
  expect(errorOf(refused)).toMatchObject({ code: "quota_exceeded", retry_after_seconds: 120 });
  expect(textOf(refused)).toContain("resets at 2032-01-01T00:00:00");
  vi.setSystemTime(new Date("2032-01-01T00:00:00Z"));
  expect(errorCodeOf(await call(get.name, {}))).toBeUndefined();
});

test.each([
  ["quota", monthly],
  ["rate limit", (calls) => ({ rate_limit: { calls, per_seconds: 600 } })],
])("a token's %s replaces its profile's, which replaces the default", async (_kind, limit) => {
  const { gateway } = await gatewayWith(TOOLS, { ...limit(1), profiles: { team: limit(2) } });
  const allowed = async (as) => {
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => gateway.call({ ...member, ...as }, get)));
    return outcomes.filter(({ status }) => status === "fulfilled").length;
  };
  expect(await allowed({})).toBe(1);
  expect(await allowed({ profile: "team" })).toBe(2);
  expect(await allowed({ principal: "own", profile: "team", rights: limit(3) })).toBe(3);
});

test("a list is counted whole or not at all, and what was never sent is given back", async () => {
  const overrides = { tool_overrides: { create_note: { quota: { calls: 1, per: "day" } } } };
  const { gateway, call, sent } = await gatewayWith(TOOLS, monthly(3), overrides);
  const create = { name: "up__create_note" };
  await call(create.name, {}, { as: member });
  expect(errorCodeOf(await call("call_tool", { calls: [get, create] }))).toBe("quota_exceeded");
  expect(textOf(await call("call_tool", { calls: [get, get, get, get] }))).toContain("at most 3 at a time");
  await call("call_tool", { calls: [{ ...get, arguments: { result: { content: [], isError: true } } }, get, get] });
  await expect(gateway.call(caller, { ...get, signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: "cancelled",
  });
  await call("call_tool", { calls: [get, get] });
  expect(sent()).toHaveLength(4);
  expect(errorCodeOf(await call(get.name, {}))).toBe("quota_exceeded");
});

test("a refusal for rate or quota asks nobody and spends no approval", async () => {
  const { gateway, call, sent } = await gatewayWith(TOOLS, { policy: "strict", ...monthly(1) });
  let as = caller;
  const attempt = (id, options = {}) => call("call_destructive_tool", remove(id), { as, ...options });
  await gateway.approvals.approve(caller, errorOf(await attempt(1)).approval_id);
  await call(get.name, {});
  const { peer, asked } = user(accept());
  for (const id of [1, 2]) expect(errorCodeOf(await attempt(id, { peer }))).toBe("quota_exceeded");
  as = { ...caller, rights: { ...monthly(100), rate_limit: { calls: 1, per_seconds: 600 } } };

  let answer;
  const slow = user(() => new Promise((resolve) => (answer = resolve)));
  const waiting = attempt(3, { peer: slow.peer });
  await vi.waitFor(() => expect(slow.asked).toHaveLength(1));
  for (const id of [1, 2]) expect(errorCodeOf(await attempt(id, { peer }))).toBe("rate_limited");
  answer({ action: "decline" });
  await waiting;
  await attempt(1);
  expect([asked, sent()]).toEqual([[], [{}, { id: 1 }]]);
});

test.skipIf(ON_POSTGRES)(
  "with the store unwritable, a user can still confirm, and a call under a quota is refused",
  async () => {
    const { box } = await gatewayWith(TOOLS, { policy: "strict" }, { tool_overrides: { get_note: monthly(9) } });
    const gateway = await box.open(undefined, { dataDir: join(box.configFile, "data") });
    await expect(gateway.call(caller, get)).rejects.toMatchObject({
      code: "store_unavailable",
      message: expect.stringContaining("under a quota"),
    });
    const { result } = await gateway.call(caller, { ...remove(1), peer: user(accept("always")).peer });
    expect(textOf(result)).toContain("delete_note");
  },
);
