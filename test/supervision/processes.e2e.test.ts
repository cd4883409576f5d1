import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../support/clients.js";
import { CLI, callOn, fromRoot, isAlive, sandbox } from "../support/sandbox.js";
import { failureOf, SOON, unruly, withFixture, withUnruly } from "./rig.js";

const windows = process.platform === "win32";

/** A gateway in a group of its own, which has called a server through a shell that passes no signals on. */
async function serveThroughLauncher(...habits) {
  const box = sandbox();
  const up = unruly(box, "children", "launched", ...habits);
  const args = ["-c", 'trap "" TERM; "$@"; true', "sh", up.entry.command, ...up.entry.args];
  box.writeConfig({ mcpServers: { up: { ...up.entry, command: "/bin/sh", args } } });
  const child = spawn(process.execPath, [CLI, "serve"], { env: box.env, detached: true, stdio: "pipe" });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout);
  const initialize = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  for (const [method, params] of Object.entries({ initialize, "tools/call": { name: "up__work" } })) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    await once(lines, "line");
  }
  expect(up.pids().filter(isAlive)).toHaveLength(4);
  return { child, up };
}

describe.skipIf(windows)("a launcher, its server and all their children, in any session,", () => {
  test.each([
    ["its stdin closes", (child) => child.stdin.end()],
    ["it gets SIGTERM", (child) => child.kill("SIGTERM")],
    ["it is killed outright", (child) => child.kill("SIGKILL")],
    ["its whole group is killed outright", (child) => process.kill(-child.pid, "SIGKILL")],
  ])("end with the gateway when %s, though they ignore stdin and SIGTERM", async (_, end) => {
    const { child, up } = await serveThroughLauncher("stubborn");
    end(child);
    await expect.poll(() => [child.pid, ...up.pids()].filter(isAlive), SOON).toEqual([]);
  });

  test("end when a server that exits politely is stopped", async () => {
    const { gateway, up } = await withUnruly({}, "children");
    await callOn(gateway, "up__work");
    await gateway.close();
    await expect.poll(() => up.pids().filter(isAlive), SOON).toEqual([]);
  });

  test("end when the server crashes", async () => {
    const { gateway, up } = await withUnruly({}, "children");
    await callOn(gateway, "up__work", { steps: 150 });
    const pids = up.pids();
    await failureOf(callOn(gateway, "up__work", { exit: true }));
    await expect.poll(() => pids.filter(isAlive), SOON).toEqual([]);
  });
});

test("a program that closes its gateway exits by itself", () => {
  const box = sandbox();
  box.writeConfig({ mcpServers: { up: unruly(box).entry } });
  const load = (path) => `await import(${JSON.stringify(pathToFileURL(fromRoot(`dist/${path}.js`)))})`;
  const program = `
    const config = await (${load("config/load")}).loadConfig(process.env.TOOLCADDY_CONFIG);
    const log = (${load("lib/log")}).silentLog;
    const gateway = await (${load("gateway")}).openGateway({ config, log, dataDir: process.env.TOOLCADDY_DATA_DIR });
    await gateway.catalog.waitForListings();
    console.log(gateway.servers.list()[0].state);
    await gateway.close();`;
  const options = { env: box.env, encoding: "utf8", timeout: 20_000 };
  const { status, stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", program], options);
  expect({ status, stdout }).toEqual({ status: 0, stdout: "ready\n" });
});

test("a command in a PATH folder with spaces starts, though its entry sets one variable", async () => {
  const box = sandbox();
  const { command, args, env } = unruly(box).entry;
  const folder = join(box.home, "my tools");
  mkdirSync(folder);
  const script = `${windows ? "@" : "#!/bin/sh\nexec "}"${command}" "${args[0]}"\n`;
  writeFileSync(join(folder, windows ? "my-server.cmd" : "my-server"), script, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const gateway = await box.open({ mcpServers: { up: { command: "my-server", env }, gone: { command: "not-there" } } });
  expect(textOf(await callOn(gateway, "up__work"))).toBe("1");
  await expect(callOn(gateway, "gone__work")).rejects.toThrow('"not-there" was not found');
});

test("a server gets a small safe set of variables and its own, never another service's token", async () => {
  vi.stubEnv("OTHER_SERVICE_TOKEN", "not-for-this-server");
  vi.stubEnv("HTTPS_PROXY", "http://user:not-for-this-server@127.0.0.1:1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { up } = await withFixture({ env: { OWN: "value" } });
  const { env } = up.launches()[0];
  expect(env).toMatchObject({ OWN: "value", PATH: process.env.PATH });
  expect(JSON.stringify(env)).not.toContain("not-for-this-server");
});
