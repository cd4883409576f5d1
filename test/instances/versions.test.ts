import { expect, test } from "vitest";
import { failureOf, SOON } from "../supervision/rig.js";
import { owner, sandbox, tool } from "../support/sandbox.js";
import { instance, spread, who } from "./rig.js";

const name = "shop__get_order";
const order = (properties, rest = {}, required = []) =>
  tool("get_order", { description: "Fetch an order.", inputSchema: { type: "object", properties, required }, ...rest });
const ID = { id: { type: "string" } };
const args = { id: "7" };

/** Version 1 at weight 9, and version 2 at weight 1. */
async function rollOut(before, after, config = {}) {
  const [old, canary] = await Promise.all([instance("old", [before]), instance("canary", [after])]);
  const instances = [old.entry({ version: "1.0.0", weight: 9 }), canary.entry({ version: "2.0.0" })];
  const box = sandbox();
  const gateway = await box.open({ mcpServers: { shop: { instances } }, ...config });
  await gateway.sync();
  await expect.poll(() => gateway.servers.instances("shop"), SOON).toMatchObject([{ state: "up" }, { state: "up" }]);
  await gateway.sync();
  return { box, gateway, old, canary };
}

const reworded = (rest = {}) => [order(ID, rest), order(ID, { ...rest, description: "Fetch one order." })];

test("weights hold across definitions, also for calls that overlap, and a reply has the definition that served it", async () => {
  const { gateway } = await rollOut(...reworded());
  expect(await spread(gateway, 40, { args })).toEqual({ old: 36, canary: 4 });

  const served = [];
  for (let pair = 0; pair < 20; pair++) {
    served.push(...(await Promise.all([1, 2].map(() => gateway.call(owner, { name, arguments: args })))));
  }
  const byCanary = served.filter(({ result }) => result.content[0].text === "canary");
  expect(byCanary).toHaveLength(4);
  expect(served.filter(({ tool }) => tool.description === "Fetch one order.")).toEqual(byCanary);
});

test.each([
  ["required", ["id"], ["ref"]],
  ["optional", [], []],
])("a renamed %s argument sends each call to the instances that have it", async (_, before, after) => {
  const { gateway } = await rollOut(order(ID, {}, before), order({ ref: { type: "string" } }, {}, after));
  expect(await spread(gateway, 20, { args })).toEqual({ old: 20 });
  expect(await spread(gateway, 20, { args: { ref: "7" } })).toEqual({ canary: 20 });
  expect(await gateway.calls.dryRun(owner, [{ name, arguments: args }])).toMatchObject([{ instance: "old" }]);
  expect((await failureOf(who(gateway, { args: { ref: 7 } }))).code).toBe("arguments_invalid");
});

test("an argument that only one version has is never sent to another, even when that version is down", async () => {
  const { gateway, old, canary } = await rollOut(order(ID), order({ ...ID, preview: { type: "boolean" } }));
  const preview = { args: { ...args, preview: true } };
  expect(await spread(gateway, 10, { args })).toEqual({ old: 9, canary: 1 });
  expect(await spread(gateway, 10, preview)).toEqual({ canary: 10 });
  canary.stop();
  for (const _ of [1, 2]) expect((await failureOf(who(gateway, preview))).code).toBe("upstream_unavailable");
  expect(old.calls).toBe(9);
});

test("a wrapper's arguments are not mended for one version when another takes them as they are", async () => {
  const { gateway, canary } = await rollOut(order(ID), order({ id: { type: "integer" } }));
  for (let done = 0; done < 10; done++) await gateway.call(owner, { name, arguments: args, wrapper: "call_read_tool" });
  expect(canary.calls).toBe(0);
});

test.each(["old", "canary"])("calls fail over from the %s version to the other", async (stopped) => {
  const rig = await rollOut(...reworded());
  rig[stopped].stop();
  expect(await spread(rig.gateway, 10, { args })).toEqual({ [stopped === "old" ? "canary" : "old"]: 10 });
});

test("an approved call follows the weights, and none goes unapproved to a version that needs approval", async () => {
  const policy = { destructive: "confirm" };
  const destructive = { annotations: { destructiveHint: true } };
  const both = await rollOut(...reworded(destructive), { policy });
  for (let done = 0; done < 10; done++) {
    await both.gateway.call(owner, { name, arguments: args, ask: async () => "once" });
  }
  expect([both.old.calls, both.canary.calls]).toEqual([9, 1]);

  const one = await rollOut(order(ID, destructive), order(ID, { annotations: { readOnlyHint: true } }), { policy });
  for (const { tool } of (await one.gateway.quarantine.list(owner)).tools) {
    await one.gateway.quarantine.release(owner, name, tool.fingerprint);
  }
  expect(await spread(one.gateway, 10, { args })).toEqual({ canary: 10 });
  one.canary.stop();
  await failureOf(who(one.gateway, { args }));
  expect((await failureOf(who(one.gateway, { args }))).code).toBe("approval_required");
  expect(one.old.calls).toBe(0);
});

test("commands that run once are spread too", async () => {
  const [a, b] = await Promise.all([instance("a"), instance("b")]);
  const box = sandbox();
  box.writeConfig({ mcpServers: { shop: { instances: [a.entry(), b.entry()] } } });
  for (let run = 0; run < 40 && !(a.calls && b.calls); run++) {
    const gateway = await box.open(undefined, { oneShot: true });
    await who(gateway);
    await gateway.close();
  }
  expect([a.calls > 0, b.calls > 0]).toEqual([true, true]);
});
