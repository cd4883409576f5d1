import { expect, onTestFinished, test, vi } from "vitest";
import { caller, gatewayWith } from "../calls/rig.js";
import { errorCodeOf, textOf } from "../support/clients.js";
import { accept, errorOf, member, remove, TOOLS, user } from "./rig.js";

const strict = (config = {}) => gatewayWith(TOOLS, { policy: "strict", ...config });
const DELETE = "up__delete_note";

test("once is for that caller, expires, and is spent by one of several gateways", async () => {
  const { gateway, box, call, sent } = await strict();
  const approved = async () => gateway.approvals.approve(caller, errorOf(await call(DELETE, { id: 1 })).approval_id);
  await approved();
  for (const other of [{ principal: "other" }, { tenant: "other" }]) {
    expect(errorCodeOf(await call(DELETE, { id: 1 }, { as: { ...caller, ...other } }))).toBe("approval_required");
  }
  const second = await box.open();
  await Promise.allSettled([gateway, second, gateway, second].map((each) => each.call(caller, remove(1))));
  expect(sent()).toHaveLength(1);

  await approved();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 16 * 60_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(errorCodeOf(await call(DELETE, { id: 1 }))).toBe("approval_required");
});

test("always is for one caller and tool, and ends when it is revoked or the definition changes", async () => {
  const { gateway, up, call } = await strict();
  const { approvals } = gateway;
  const always = async () =>
    approvals.approve(caller, errorOf(await call(DELETE, { id: 1 })).approval_id, { always: true });
  await always();
  expect(errorCodeOf(await call(DELETE, { id: 2 }))).toBeUndefined();
  expect(errorCodeOf(await call(DELETE, { id: 2 }, { as: { ...caller, tenant: "other" } }))).toBe("approval_required");
  const calls = [remove(2), { name: "up__create_note" }];
  expect(errorCodeOf(await call("call_destructive_tool", { calls }))).toBe("approval_required");

  await approvals.revoke(caller, (await approvals.standing(caller))[0].id);
  expect(errorCodeOf(await call(DELETE, { id: 1 }))).toBe("approval_required");

  await always();
  up.rewrite({ tools: TOOLS.map((tool) => ({ ...tool, description: "Reworded." })) });
  await vi.waitFor(async () => {
    await gateway.sync();
    expect(await approvals.standing(caller)).toMatchObject([{ toolId: DELETE, lapsed: true }]);
  });
  expect(errorCodeOf(await call(DELETE, { id: 1 }))).toBe("approval_required");
  expect(await approvals.standing(caller)).toEqual([]);
});

test("a caller who is no admin may allow only once, and can't overrule a denial", async () => {
  const { gateway, call, sent } = await strict({ approvals: { ask: "anyone" } });
  const { peer, asked } = user(accept("always"));
  for (const id of [1, 2]) await call(DELETE, { id }, { as: member, peer });
  expect(asked.map(({ requestedSchema }) => requestedSchema.properties)).toEqual([{}, {}]);

  const { approval_id } = errorOf(await call(DELETE, { id: 3 }, { as: member }));
  await expect(gateway.approvals.approve(member, approval_id)).rejects.toMatchObject({ code: "forbidden" });
  await gateway.approvals.deny(caller, approval_id);
  expect(errorCodeOf(await call(DELETE, { id: 3 }, { as: member, peer }))).toBe("approval_declined");
  expect(sent()).toEqual([{ id: 1 }, { id: 2 }]);
});

test("without a clear answer from someone who may give it, the call waits for an admin", async () => {
  const { call, sent } = await strict({ approvals: { ask: "admins" } });
  const unclear = [
    user({ action: "cancel" }),
    user(accept("perhaps")),
    user(undefined),
    user(() => Promise.reject(new Error("No dialog."))),
    user(accept(), { url: {} }),
  ];
  for (const { peer } of unclear) expect(errorCodeOf(await call(DELETE, {}, { peer }))).toBe("approval_required");
  const { peer } = user(accept());
  expect(textOf(await call(DELETE, {}, { as: member, peer }))).toMatch(/toolcaddy approve \w+.*\/api\/v1\/approvals/);
  expect(errorCodeOf(await call(DELETE, { id: 1 }, { peer }))).toBeUndefined();
  const closed = await strict({ approvals: { ask: "nobody" } });
  expect(errorCodeOf(await closed.call(DELETE, { id: 2 }, { peer }))).toBe("approval_required");
  expect([sent(), closed.sent()]).toEqual([[{ id: 1 }], []]);
});

test("the question spells out hidden characters, and says what it leaves out", async () => {
  const { call } = await strict();
  const { peer, asked } = user({ action: "decline" });
  await call(DELETE, { "pa\u200bth": "é\u202e\u{e0041}\n\u3164" }, { peer });
  expect(asked[0].message).toContain(String.raw`"pa\u200bth": "é\u202e\udb40\udc41\n\u3164"`);
  expect(asked[0].message).not.toMatch(/not shown/i);
  await call(DELETE, { padding: "x".repeat(50_000), path: "/" }, { peer });
  expect(asked[1].message).toMatch(/NOT SHOWN.*49700 more characters not shown.*"path": "\/"/s);
});

test("a caller's oldest requests make way for new ones, and no other caller's do", async () => {
  const { gateway, call } = await strict();
  await call(DELETE, { id: -1 }, { as: member });
  for (let id = 0; id < 55; id++) await call(DELETE, { id });
  const ids = (await gateway.approvals.pending(caller)).approvals.map((approval) => approval.arguments.id);
  expect(ids).toHaveLength(51);
  expect(ids).toEqual(expect.arrayContaining([-1, 54]));
});

test("a wrapper's dry run shows the mended call, and sends, asks and spends nothing", async () => {
  const { gateway, call, sent } = await strict({ quota: { calls: 1, per: "month" } });
  const { peer, asked } = user(accept());
  const dry = async (args) => JSON.parse(textOf(await call("call_destructive_tool", args, { peer }))).calls;
  const planned = { tool_id: DELETE, server: "up", safety: "destructive", arguments: { id: 1 }, needs_approval: true };
  for (const args of [
    { ...remove("1"), dry_run: true },
    { ...remove(1), dryRun: "yes" },
    { name: DELETE, id: 1, dry_run: "true" },
    { calls: [remove(1)], dry_run: true },
    { calls: [{ ...remove(1), dry_run: true }], dry_run: false },
  ]) {
    expect(await dry(args), JSON.stringify(args)).toEqual([planned]);
  }
  expect(errorCodeOf(await call("call_tool", { ...remove(1), dry_run: true }))).toBe("wrong_wrapper");
  expect([asked, sent(), await gateway.approvals.countPending(caller)]).toEqual([[], [], 0]);

  await gateway.approvals.approve(caller, errorOf(await call(DELETE, { id: 1 })).approval_id);
  expect(await dry({ ...remove(1), dry_run: true })).toEqual([{ ...planned, needs_approval: false }]);
  await call("call_destructive_tool", { name: DELETE, id: 1, dry_run: false });
  expect(sent()).toEqual([{ id: 1 }]);
  expect(await dry({ ...remove(1), dry_run: true })).toMatchObject([{ refusal: { code: "quota_exceeded" } }]);
});
