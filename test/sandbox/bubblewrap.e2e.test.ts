import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/lib/paths.js";
import { connectClient } from "../support/clients.js";
import { CLI, callOn, isAlive, owner, referenceServer } from "../support/sandbox.js";
import { atHome, look, PROBE } from "./rig.js";

const installed = findProgram("bwrap", process.env.PATH) !== undefined;
if (!installed) console.warn("The bubblewrap tests are skipped, as bwrap is not on the PATH.");

const below = (pid) => childrenOf(pid).flatMap((child) => [child, ...below(child)]);

/** The process that the gateway started, and all below it. */
async function processesOf(gateway) {
  const started = async () =>
    (await gateway.servers.log("up", { limit: 20 })).map(({ text }) => /started as process (\d+)/.exec(text)?.[1]);
  await expect.poll(async () => (await started()).some(Boolean)).toBe(true);
  const pid = Number((await started()).findLast(Boolean));
  return [pid, ...below(pid)];
}

function childrenOf(parent) {
  const parentOf = (pid) => {
    try {
      return Number(/\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))[1]);
    } catch {
      return undefined;
    }
  };
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && parentOf(pid) === parent);
}

describe.skipIf(!installed)("under bubblewrap", () => {
  test("the filesystem server writes in the named folders and nowhere else", async () => {
    const box = atHome();
    const notes = box.put("notes/a.txt", "a note");
    const sandbox = { writable: [box.files], readable: ["~/notes"] };
    const gateway = await box.open({ mcpServers: { up: { ...referenceServer("filesystem", box.home), sandbox } } });
    const write = (path) => callOn(gateway, "up__write_file", { path, content: "new" });
    expect((await write(join(box.files, "in.txt"))).isError).toBeFalsy();
    expect(readFileSync(join(box.files, "in.txt"), "utf8")).toBe("new");
    for (const path of [join(box.home, "out.txt"), notes]) {
      expect(await write(path)).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("EROFS") }] });
    }
    expect(existsSync(join(box.home, "out.txt"))).toBe(false);
    expect((await callOn(gateway, "up__read_text_file", { path: notes })).content[0].text).toBe("a note");
  });

  test("a script sees its own code, but no home, /run, other process or network", async () => {
    const box = atHome();
    const listener = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
    onTestFinished(() => listener.close());
    await once(listener, "listening");
    const { port } = listener.address();
    box.put("app/package.json", "{}");
    box.put("app/lib/probe.mjs", PROBE);
    box.put("app/src/main.mjs", 'import "../lib/probe.mjs";');
    const entry = { command: "node", args: ["src/main.mjs"], cwd: "app", env: { API_KEY: "canary\nvalue" } };
    const gateway = await box.open({
      mcpServers: { up: { ...entry, sandbox: true }, online: { ...entry, sandbox: { network: true } } },
    });
    const read = [box.put("diary.txt", "private"), box.configFile];
    const seen = await look(gateway, { read, list: [box.home, box.dataDir, "/run"], port });
    expect(seen).toMatchObject({ read: ["ENOENT", "ENOENT"], list: [["app"], "ENOENT", "ENOENT"], pid: 2 });
    expect(seen).toMatchObject({ port: "ECONNREFUSED", env: { API_KEY: "[redacted]", HOME: box.home } });
    expect((await look(gateway, { port }, "online")).port).toBe("reached");
    const commandLines = (await processesOf(gateway)).map((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
    expect(commandLines[0]).toContain("bwrap");
    expect(commandLines.join()).not.toContain("canary");
  });

  test("the .env files beside a script are hidden, unless they are named", async () => {
    const box = atHome();
    box.put("app/package.json", "{}");
    const read = ["app/.env", "app/src/.env.local", "app/.env.shared", "app/notes"].map((name) => box.put(name, "x"));
    const up = { command: "node", args: [box.put("app/src/probe.mjs", PROBE)], sandbox: { readable: [read[2]] } };
    const hidden = expect.stringMatching(/^(EACCES)?$/);
    expect((await look(await box.open({ mcpServers: { up } }), { read })).read).toEqual([hidden, hidden, "x", "x"]);
  });

  test("a command that a version manager installed in the home folder runs", async () => {
    const box = atHome();
    box.put(".nvm/v1/lib/node_modules/probe/cli.mjs", `#!/usr/bin/env runtime\n${PROBE}`, 0o755);
    box.put(
      ".nvm/v1/bin/runtime",
      `#!${process.execPath}\nimport(require("fs").realpathSync(process.argv[2]));`,
      0o755,
    );
    symlinkSync("../lib/node_modules/probe/cli.mjs", join(box.home, ".nvm/v1/bin/probe"));
    symlinkSync("v1", join(box.home, ".nvm/current"));
    const env = { PATH: `${box.home}/.nvm/current/bin:/usr/bin` };
    const gateway = await box.open({ mcpServers: { up: { command: "probe", env, sandbox: true } } });
    expect((await look(gateway, { read: [box.put(".nvm/v1/credentials", "x")] })).read).toEqual(["ENOENT"]);
  });

  test("the config and data stay hidden inside a writable folder, also once the config is replaced", async () => {
    const box = atHome();
    const up = { command: "node", args: [box.put("probe.mjs", PROBE)], sandbox: { writable: ["~"] } };
    box.writeConfig({ mcpServers: { up } });
    const dataDir = join(box.home, "state/data");
    const gateway = await box.open(undefined, { dataDir });
    const question = { read: [box.configFile], list: [dataDir], move: join(box.home, "state") };
    const hidden = { read: [expect.stringMatching(/^(EACCES)?$/)], list: [[]], move: "EBUSY" };
    expect(await look(gateway, question)).toMatchObject(hidden);
    const before = await processesOf(gateway);
    box.writeConfig({ mcpServers: { up } });
    await expect.poll(() => before.filter(isAlive)).toEqual([]);
    await expect.poll(() => look(gateway, question).catch(() => {}), { timeout: 5000 }).toMatchObject(hidden);
  });

  test("a folder that is missing, the gateway's own, or behind a link that the server could make is refused", async () => {
    const box = atHome();
    mkdirSync(join(box.home, "private"));
    symlinkSync("../private", join(box.files, "link"));
    const entry = (sandbox) => ({ command: "node", sandbox });
    const gateway = await box.open({
      mcpServers: {
        missing: entry({ writable: ["nowhere"] }),
        own: entry({ readable: [box.dataDir] }),
        linked: entry({ writable: ["files"], readable: ["files/link"] }),
      },
    });
    expect((await gateway.sync()).map(({ server }) => server.reason)).toEqual([
      expect.stringContaining("does not exist"),
      expect.stringContaining("own data or config"),
      expect.stringContaining("link in a writable folder"),
    ]);
  });

  test("a server that ignores the end of its input dies with a gateway that is killed", async () => {
    const box = atHome();
    const up = { command: "node", args: [box.put("probe.mjs", PROBE)], env: { LINGER: "1" }, sandbox: true };
    box.writeConfig({ mcpServers: { up } });
    const { call, transport } = await connectClient(box, { command: { args: [CLI, "serve", "--no-daemon"] } });
    expect((await call("up__look")).structuredContent.pid).toBe(2);
    const started = below(transport.pid);
    expect(started.length).toBeGreaterThanOrEqual(3);
    process.kill(transport.pid, "SIGKILL");
    await expect.poll(() => started.filter(isAlive), { timeout: 5000 }).toEqual([]);
  });
});

test.runIf(process.platform === "linux").each([
  ["is missing", undefined, /needs "bwrap".*Install the bubblewrap package/],
  ["has no namespaces", "bwrap: No permissions to create new namespace", /No permissions.*user namespaces/],
])("when bubblewrap %s, the server doesn't start, and the error says what to do", async (_, said, cause) => {
  const box = atHome();
  if (said) box.put("bin/bwrap", `#!/bin/sh\necho "${said}" >&2; exit 1`, 0o755);
  vi.stubEnv("PATH", join(box.home, "bin"));
  const fixture = box.fixture("up", { tools: [] });
  const gateway = await box.open({ mcpServers: { up: { ...fixture.entry, sandbox: { writable: ["~"] } } } });
  await expect(gateway.call(owner, { name: "up__look", arguments: {} })).rejects.toMatchObject({
    code: "upstream_unavailable",
    message: expect.stringMatching(cause),
  });
  expect(fixture.launches()).toEqual([]);
});
