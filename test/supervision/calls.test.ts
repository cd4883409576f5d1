import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { connectClient, textOf } from "../support/clients.js";
import { callOn, sandbox } from "../support/sandbox.js";
import { failureOf, SOON, TOOLS, withFixture, withUnruly } from "./rig.js";

const sent = (up, count) => expect.poll(() => up.received("tools/call"), SOON).toHaveLength(count);
const quick = (...names) => Object.fromEntries(names.map((name) => [name, { timeout_ms: 100 }]));
const SLOW = { sleepMs: 60_000 };

test("when a client cancels a call, the server is told at once", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: TOOLS });
  box.writeConfig({ mcpServers: { up: up.entry } });
  const { call } = await connectClient(box);
  const abort = new AbortController();
  const failure = failureOf(call("up__add_item", SLOW, { signal: abort.signal }));
  await sent(up, 1);
  abort.abort();
  await failure;
  await expect
    .poll(() => up.received("notifications/cancelled"), SOON)
    .toMatchObject([{ params: { requestId: up.received("tools/call")[0].id } }]);
});

test("a write that is cancelled or times out while it waits is never sent, and one too many is refused", async () => {
  const limits = { max_concurrent_calls: 1, max_queued_calls: 2 };
  const { gateway, up } = await withFixture({ ...limits, tool_overrides: { add_item: { timeout_ms: 500 } } });
  const [running, waiting] = [new AbortController(), new AbortController()];
  const first = failureOf(callOn(gateway, "up__get_item", SLOW, { signal: running.signal }));
  await sent(up, 1);
  const cancelled = failureOf(callOn(gateway, "up__add_item", {}, { signal: waiting.signal }));
  const late = failureOf(callOn(gateway, "up__add_item"));
  await delay(50);
  const unsent = { details: { may_have_run: false } };
  expect(await failureOf(callOn(gateway, "up__add_item"))).toMatchObject({ code: "busy", ...unsent });
  waiting.abort();
  expect(await cancelled).toMatchObject({ code: "cancelled", ...unsent });
  expect(await late).toMatchObject({ code: "upstream_timeout", ...unsent });

  const next = callOn(gateway, "up__get_item");
  running.abort();
  expect(await first).toMatchObject({ code: "cancelled", hint: expect.stringContaining("may have run") });
  await next;
  expect(up.received("tools/call").map(({ params }) => params.name)).toEqual(["get_item", "get_item"]);
});

test("a quick call overtakes slow ones", async () => {
  const { gateway, up } = await withFixture();
  let ended = 0;
  for (let call = 0; call < 5; call++) callOn(gateway, "up__add_item", SLOW).catch(() => ended++);
  await sent(up, 5);
  await callOn(gateway, "up__get_item");
  expect(ended).toBe(0);
});

test("progress extends the deadline, up to a ceiling", async () => {
  const { gateway } = await withUnruly({ call_timeout_ms: 300 });
  expect(textOf(await callOn(gateway, "up__work", { steps: 30 }))).toBe("1");
  expect(await failureOf(callOn(gateway, "up__work", { steps: 10_000 }))).toMatchObject({ code: "upstream_timeout" });
});

test("a ping with the pending call's id is answered, and the real result arrives", async () => {
  const { gateway, up } = await withUnruly();
  expect(textOf(await callOn(gateway, "up__work", { ping: true }))).toBe("1");
  expect(up.received("answer")).toMatchObject([{ id: up.received("tools/call")[0].id, result: {} }]);
});

test("a tool's own errors trip nothing and are not retried, whatever they say", async () => {
  const { gateway, up } = await withFixture({ circuit_breaker: { failures: 1 } });
  const text = "database query timeout: ECONNRESET";
  const result = { isError: true, content: [{ type: "text", text }] };
  for (const name of ["up__get_item", "up__add_item", "up__get_item"]) {
    expect(await callOn(gateway, name, { result })).toEqual(result);
    await expect(callOn(gateway, name, { error: { code: -32001, message: text } })).rejects.toThrow(text);
  }
  expect(gateway.servers.list()[0].state).toBe("ready");
  expect(up.received("tools/call")).toHaveLength(6);
});

test("a read is not sent again after a timeout, or after its server exited", async () => {
  const { gateway, up } = await withFixture({ tool_overrides: { get_item: { timeout_ms: 1000 } } });
  for (const args of [SLOW, { exitWith: 1 }])
    expect(await failureOf(callOn(gateway, "up__get_item", args))).toMatchObject({ details: { may_have_run: true } });
  expect(up.received("tools/call")).toHaveLength(2);
});

test("a tool that keeps timing out is paused alone, and tried again after the cool-down", async () => {
  const { gateway, up } = await withFixture({
    circuit_breaker: { failures: 2, cooldown_ms: 700 },
    tool_overrides: quick("get_item"),
  });
  for (const _ of [1, 2]) await failureOf(callOn(gateway, "up__get_item", SLOW));
  expect(await failureOf(callOn(gateway, "up__get_item"))).toMatchObject({
    code: "upstream_unavailable",
    message: expect.stringMatching(/up__get_item are paused.*did not answer/),
    details: { may_have_run: false, retry_after_ms: expect.any(Number) },
  });
  expect(gateway.servers.list()[0].state).toBe("ready");
  await callOn(gateway, "up__add_item");
  await sent(up, 3);
  await expect.poll(() => callOn(gateway, "up__get_item"), SOON).toBeDefined();
  await callOn(gateway, "up__get_item");
});

test("a server none of whose tools answer is paused, shown as down and replaced", async () => {
  const { gateway, up } = await withFixture({
    circuit_breaker: { failures: 2, cooldown_ms: 700 },
    tool_overrides: quick("get_item", "add_item"),
  });
  for (const name of ["up__get_item", "up__add_item"]) await failureOf(callOn(gateway, name, SLOW));
  await expect(callOn(gateway, "up__get_item")).rejects.toThrow('server "up" are paused');
  expect(gateway.servers.list()[0]).toMatchObject({ state: "down", reason: expect.stringContaining("did not answer") });
  await expect.poll(() => callOn(gateway, "up__get_item"), SOON).toBeDefined();
  expect(gateway.servers.list()[0].state).toBe("ready");
  expect(up.launches()).toHaveLength(2);
});

test("many calls that fall to one crash trip no breaker", async () => {
  const { gateway, up } = await withFixture({ circuit_breaker: { failures: 2 } }, { ownProcess: true });
  const calls = [1, 2, 3].flatMap(() => TOOLS.map(({ name }) => failureOf(callOn(gateway, `up__${name}`, SLOW))));
  await sent(up, 6);
  process.kill(up.launches()[0].pid, "SIGKILL");
  await Promise.all(calls);
  expect((await callOn(gateway, "up__get_item")).isError).toBeUndefined();
});

test("on closing, a call that is nearly done finishes, a long one is ended, and one that waits is not sent", async () => {
  const { gateway, up } = await withFixture({ max_concurrent_calls: 2 });
  const long = failureOf(callOn(gateway, "up__add_item", SLOW));
  await sent(up, 1);
  const short = callOn(gateway, "up__add_item", { sleepMs: 150 });
  const waiting = failureOf(callOn(gateway, "up__add_item"));
  await delay(20);
  await gateway.close();
  expect((await short).isError).toBeUndefined();
  expect(await long).toMatchObject({ details: { may_have_run: true } });
  expect(await waiting).toMatchObject({ code: "cancelled", details: { may_have_run: false } });
});
