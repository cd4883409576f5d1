import { expect, test, vi } from "vitest";
import { run, runJson, start } from "../support/commands.js";
import { callOn, isAlive, owner, sandbox, tool } from "../support/sandbox.js";

const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

async function running(entry = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("work"), tool("rest")] });
  const gateway = await box.open({ mcpServers: { up: { ...up.entry, ...entry } } });
  await callOn(gateway, "up__work");
  return { box, up, gateway };
}

test("a serving gateway takes up a server that is added from the command line", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("work")] });
  box.writeConfig({ mcpServers: {} });
  const { output } = start(box, ["serve"]);
  await soon(() => expect(output.stderr).toContain("no servers were found"));
  await run(box, ["server", "add", "up", "--", up.entry.command, ...up.entry.args]);
  await soon(() => expect(up.received("tools/list")).not.toEqual([]));
  expect(output.stderr).toContain('Reloaded the config: "up" added.');
});

test("restart replaces a running gateway's process, and says whether the server starts", async () => {
  const { box, up, gateway } = await running();
  const { pid } = up.launches().at(-1);
  expect(await run(box, ["server", "restart", "up"])).toMatchObject({
    status: 0,
    stdout: 'Server "up" starts, with 2 tools.\n',
  });
  await soon(() => expect(isAlive(pid)).toBe(false));
  await callOn(gateway, "up__work");

  up.rewrite({ stderr: "no licence", exitWith: 3 });
  expect(await runJson(box, ["server", "restart", "up"])).toMatchObject({
    status: 1,
    json: { state: "down", reason: expect.stringContaining("no licence") },
  });
  await expect(gateway.servers.restart("nope")).rejects.toMatchObject({ code: "not_found" });
});

test("logs show what another process heard, without secrets or escapes, and follow it", async () => {
  const { box, gateway } = await running({ env: { API_TOKEN: "s3cret-value" } });
  const print = async (stderr, end) => {
    await callOn(gateway, "up__work", { stderr });
    await soon(async () => expect((await gateway.servers.log("up", { limit: 1 }))[0].text).toContain(end));
  };
  await print(`\x1b[31mred\x1b[0m\x07 s3cret-value\n${"x".repeat(100_000)}`, "[clipped]");
  const { json } = await runJson(box, ["server", "logs", "up", "--lines", "2"]);
  expect(json.lines.map(({ text }) => text)).toEqual(["red [redacted]", `${"x".repeat(2000)} [clipped]`]);

  const { output, child, ended } = start(box, ["server", "logs", "up", "--follow", "--lines", "1"]);
  await soon(() => expect(output.stdout).toContain("[clipped]"));
  await print("later", "later");
  await soon(() => expect(output.stdout).toMatch(/^[\d :-]+x+ \[clipped\]\n[\d :-]+later\n$/));
  child.kill();
  await ended;

  await print(Array.from({ length: 5000 }, (_, n) => `line ${n}`).join("\n"), "line 4999");
  expect(await gateway.servers.log("up", { limit: 10_000 })).toHaveLength(1000);
});

test("activity lists calls and refusals, and says from a call's id why it failed", async () => {
  const { box, gateway } = await running();
  await callOn(gateway, "up__rest", { result: { content: [], isError: true } });
  await callOn(gateway, "nothing").catch(() => {});
  const crash = await callOn(gateway, "up__work", { exitWith: 1 }).catch((error) => error);
  const outcomes = async (filter) =>
    (await gateway.auditLog.recentCalls(owner, { limit: 9, ...filter })).map((call) => call.outcome);
  expect(await outcomes({})).toEqual([crash.code, "tool_unknown", "tool_error", "ok"]);
  expect(await outcomes({ toolId: "up__work" })).toEqual([crash.code, "ok"]);
  expect(await gateway.auditLog.recentCalls({ ...owner, tenant: "other" }, { limit: 9 })).toEqual([]);

  const [failures, latest, one, none] = await Promise.all([
    runJson(box, ["activity", "--errors", "--server", "up"]),
    run(box, ["activity", "--limit", "1"]),
    run(box, ["activity", crash.details.call_id]),
    runJson(box, ["activity", "no-such-id"]),
  ]);
  expect(failures.json.calls).toMatchObject([
    { call_id: crash.details.call_id, tool_id: "up__work", kind: "call" },
    { outcome: "tool_error", hint: expect.stringContaining("server logs up") },
  ]);
  expect(latest.stdout).toContain(crash.details.call_id);
  expect(latest.stdout).not.toContain("tool_unknown");
  expect(one.stdout).toContain("exited with status 1");
  expect(one.stdout).toContain(crash.hint);
  expect(none).toMatchObject({ status: 1, json: { error: { code: "not_found" } } });
});
