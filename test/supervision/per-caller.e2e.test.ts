import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../support/clients.js";
import { startEverything } from "../support/processes.js";
import { isAlive, owner, sandbox } from "../support/sandbox.js";
import { failureOf, SOON, withUnruly } from "./rig.js";

const PER_CALLER = { connection: "per_caller" };
const as = (session) => ({ ...owner, session });
const callAs = async (gateway, session, args = {}, name = "up__work") =>
  (await gateway.call(as(session), { name, arguments: args })).result;

test.each([
  ["shared", ["1", "2", "3"], 1],
  ["per_caller", ["1", "1", "2"], 2],
])("with %s connections, two callers count %j", async (connection, expected, processes) => {
  const { gateway, up } = await withUnruly({ connection });
  const counts = [];
  for (const session of ["a", "b", "a"]) counts.push(textOf(await callAs(gateway, session)));
  expect(counts).toEqual(expected);
  expect(up.pids()).toHaveLength(processes);
  expect(up.received("tools/list")).toHaveLength(processes);
  await gateway.close();
  expect(up.pids().filter(isAlive)).toEqual([]);
});

test("a caller's own connection is not stopped for being idle", async () => {
  const { gateway } = await withUnruly({ ...PER_CALLER, idle_timeout_ms: 100 });
  await callAs(gateway, "a");
  await delay(500);
  expect(textOf(await callAs(gateway, "a"))).toBe("2");
});

test("a caller whose connection was lost is told once, and no other caller is", async () => {
  const { gateway, up } = await withUnruly(PER_CALLER);
  for (const session of ["a", "b"]) await callAs(gateway, session);
  process.kill(up.pids()[0], "SIGKILL");
  await delay(700);
  expect(await callAs(gateway, "b")).toEqual({ content: [{ type: "text", text: "2" }] });
  expect((await callAs(gateway, "a"))._meta).toEqual({ "toolcaddy/state_lost": true });
  expect(await callAs(gateway, "a")).toEqual({ content: [{ type: "text", text: "2" }] });
  expect(await failureOf(callAs(gateway, "a", { exit: true }))).toMatchObject({
    hint: expect.stringContaining("state_lost"),
    details: { state_lost: true },
  });
});

test("releasing a caller ends their connection alone", async () => {
  const { gateway, up } = await withUnruly(PER_CALLER);
  for (const session of ["a", "b"]) await callAs(gateway, session);
  await gateway.servers.release(as("a"));
  await expect.poll(() => up.pids().map(isAlive), SOON).toEqual([false, true]);
});

test("a caller beyond the limit is refused, until another has long been idle", async () => {
  const { url } = await startEverything("streamableHttp");
  const gateway = await sandbox().open({ mcpServers: { up: { url, ...PER_CALLER, max_connections: 3 } } });
  const echo = (session) => callAs(gateway, String(session), { message: "hi" }, "up__echo");
  for (let session = 0; session < 3; session++) await echo(session);
  expect(await failureOf(echo("late"))).toMatchObject({
    code: "busy",
    message: expect.stringContaining("max_connections"),
  });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 11 * 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  expect(textOf(await echo("late"))).toBe("Echo: hi");
  expect((await echo(0))._meta).toEqual({ "toolcaddy/state_lost": true });
});
