import { expect, test } from "vitest";
import { caller, gatewayWith } from "../calls/rig.js";
import { errorCodeOf } from "../support/clients.js";
import { tool } from "../support/sandbox.js";
import { accept, errorOf, remove, TOOLS, user } from "./rig.js";

const DELETE = "up__delete_note";
const CONFLICT = { code: "conflict" };
const other = { ...caller, principal: "another admin" };

async function rig() {
  const made = await gatewayWith(TOOLS, { policy: "strict" });
  const { approvals } = made.gateway;
  const list = (...ids) => made.call("call_destructive_tool", { calls: ids.map(remove) });
  const request = async (id) => errorOf(await made.call(DELETE, { id })).approval_id;
  return {
    ...made,
    approvals,
    list,
    request,
    outcome: async (id, options = {}) => errorCodeOf(await made.call(DELETE, { id }, options)) ?? "ran",
    allowAlways: async () => approvals.approve(caller, await request(0), { always: true }),
    revoke: async () => approvals.revoke(caller, (await approvals.standing(caller))[0].id),
  };
}

test("a denied call runs neither under a standing approval nor inside a list", async () => {
  const { gateway, approvals, list, request, outcome, allowAlways, sent } = await rig();
  const ids = [await request(1), errorOf(await list(2, 3)).approval_id];
  await allowAlways();
  for (const id of ids) await approvals.deny(caller, id);
  for (const id of [1, 2, 3]) expect(await outcome(id)).toBe("approval_declined");
  expect(errorCodeOf(await list(4, 1))).toBe("approval_declined");
  expect(await gateway.calls.dryRun(caller, [remove(1)])).toMatchObject([{ refusal: { code: "approval_declined" } }]);
  expect(await outcome(4)).toBe("ran");
  expect(sent()).toEqual([{ id: 4 }]);
});

test("a denial outlasts a change of the tool, and holds where the policy allows the call", async () => {
  const { gateway, box, up, approvals, request, outcome } = await rig();
  await approvals.deny(caller, await request(1));
  up.rewrite({ tools: TOOLS.map((tool) => ({ ...tool, description: "Reworded." })) });
  await gateway.sync();
  expect(await outcome(1)).toBe("approval_declined");
  const lenient = await box.open({ mcpServers: { up: up.entry } });
  await expect(lenient.call(caller, remove(1))).rejects.toMatchObject({ code: "approval_declined" });
  expect((await lenient.call(caller, remove(2))).result.isError).toBeUndefined();
});

test("a denial made while the question is open beats the user's yes", async () => {
  const { approvals, request, outcome, sent } = await rig();
  const id = await request(1);
  const { peer } = user(() => approvals.deny(other, id).then(() => accept("always")));
  expect(await outcome(1, { peer })).toBe("approval_declined");
  expect([sent(), await approvals.standing(caller)]).toEqual([[], []]);
});

test("a call that runs under a standing approval uses up its own approval or request", async () => {
  const { approvals, list, request, outcome, allowAlways, revoke } = await rig();
  for (const id of [1, 2, 4]) await approvals.approve(caller, await request(id));
  await request(3);
  await allowAlways();
  expect([await outcome(1), errorCodeOf(await list(2, 9)), await outcome(3)]).toEqual(["ran", undefined, "ran"]);
  expect(await approvals.countPending(caller)).toBe(0);
  await revoke();
  for (const id of [1, 2, 3]) expect(await outcome(id)).toBe("approval_required");
  expect(await outcome(4)).toBe("ran");
});

test("a denial replaces an approval, and any decision after it is a conflict", async () => {
  const { approvals, request, outcome } = await rig();
  const id = await request(1);
  await approvals.approve(caller, id);
  await approvals.deny(other, id);
  for (const always of [false, true])
    await expect(approvals.approve(caller, id, { always })).rejects.toMatchObject(CONFLICT);
  await expect(approvals.deny(caller, id)).rejects.toMatchObject(CONFLICT);
  expect([await outcome(1), await approvals.standing(caller)]).toEqual(["approval_declined", []]);
});

test.each([
  ["changed", ({ up }) => up.rewrite({ tools: TOOLS.map((tool) => ({ ...tool, description: "Reworded." })) })],
  ["gone", ({ up }) => up.rewrite({ tools: TOOLS.slice(0, 1) })],
  ["been held in another process", async ({ box }) => (await box.open()).quarantine.hold(other, DELETE)],
])("approving a call whose tool has %s is a conflict", async (_, change) => {
  const made = await rig();
  const { gateway, approvals, request } = made;
  const id = await request(1);
  await change(made);
  await gateway.sync();
  for (const always of [false, true])
    await expect(approvals.approve(caller, id, { always })).rejects.toMatchObject(CONFLICT);
  expect(await approvals.standing(caller)).toEqual([]);
  expect((await approvals.deny(caller, id)).state).toBe("denied");
});

test("a standing approval for a tool's writes does not cover a statement that raises its class", async () => {
  const query = tool("write_query", { inputSchema: { type: "object", properties: { sql: { type: "string" } } } });
  const { gateway, call } = await gatewayWith([query], { policy: "strict" });
  const run = async (sql) => errorOf(await call("up__write_query", { sql }));
  await gateway.approvals.approve(caller, (await run("insert into t values (1)")).approval_id, { always: true });
  await gateway.approvals.approve(caller, (await run("drop table t")).approval_id);
  expect([await run("drop table t"), await run("insert into t values (2)")]).toEqual([undefined, undefined]);
  expect((await run("drop table t")).code).toBe("approval_required");
});
