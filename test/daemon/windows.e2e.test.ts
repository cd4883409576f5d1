import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Channel, FRAME } from "../../src/daemon/channel.js";
import { readRecord, recordFile, recordNumbers, recordsFolder, survey } from "../../src/daemon/records.js";
import { connectClient, textOf } from "../support/clients.js";
import { run, runJson } from "../support/commands.js";
import { talkingServer } from "../support/processes.js";
import { CLI, fromRoot, isAlive, sandbox, tool } from "../support/sandbox.js";

const posix = process.platform !== "win32";

function withServer(entry = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("act")] });
  box.writeConfig({ mcpServers: { up: { ...up.entry, ...entry } } });
  return { box, up };
}

async function processesOf({ dataDir }) {
  const { running } = await survey(dataDir);
  for (const { channel } of running) channel.socket.destroy();
  return running.map(({ welcome: { pid, windows } }) => ({ pid, windows }));
}

const killShared = async (box) => process.kill((await processesOf(box))[0].pid, "SIGKILL");
const serverPid = async (window) => Number(textOf(await window.call("up__act", { tellPid: true })));

test("windows that start at once share one process, each with its own variables, folder and servers", async () => {
  const { box, up } = withServer({ env: { WHO: "${WHO:-nobody}", WHERE: "${workspaceFolder}" } });
  const configFile = join(box.home, ".claude.json");
  cpSync(box.configFile, configFile);
  const names = ["ann", "bob", undefined, "dee", "eve"];
  const folders = names.map((_, at) => join(box.home, `project-${at}`));
  const windows = await Promise.all(
    names.map((WHO, at) => {
      mkdirSync(folders[at]);
      const env = { ...box.env, TOOLCADDY_CONFIG: configFile, ...(WHO && { WHO }) };
      return connectClient(box, { command: { env, cwd: folders[at] } });
    }),
  );
  const pids = await Promise.all(windows.map(serverPid));
  const envs = pids.map((pid) => up.launches().find((launch) => launch.pid === pid).env);
  expect(envs.map(({ WHO }) => WHO)).toEqual(["ann", "bob", "nobody", "dee", "eve"]);
  expect(envs.map(({ WHERE }) => WHERE)).toEqual(folders);
  const { json } = await runJson(box, ["daemon", "status"]);
  expect(json).toMatchObject({ running: true, processes: [{ windows: 5 }] });

  process.kill(windows[0].transport.pid, "SIGKILL");
  await expect.poll(() => isAlive(pids[0])).toBe(false);
  expect(await serverPid(windows[1])).toBe(pids[1]);

  await Promise.all(windows.map(({ client }) => client.close()));
  await expect.poll(() => [json.processes[0].pid, ...pids].filter(isAlive), { timeout: 10_000 }).toEqual([]);
  expect(readdirSync(recordsFolder(box.dataDir))).toEqual([]);
});

describe.each(["1.x", "2.x modern"])("when the shared process is killed, a %s client", (sdk) => {
  test("has its call fail and not repeated, and goes on with its subscriptions", async () => {
    const box = sandbox();
    const up = box.fixture("up", { tools: [tool("act")] });
    box.writeConfig({ mcpServers: { up: up.entry, talk: talkingServer("legacy", "talk") } });
    const window = await connectClient(box, { sdk });
    const heard = [];
    window.client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
    await window.client.listResources();
    if (sdk === "1.x") await window.client.subscribeResource({ uri: "memo://talk" });
    else await window.client.listen({ resourceSubscriptions: ["memo://talk"] });
    const errors = [];
    window.client.onerror = (error) => errors.push(error);

    const first = await serverPid(window);
    const underWay = window.call("up__act", { sleepMs: 600_000 }).catch((error) => error);
    await expect.poll(() => up.received("tools/call")).toHaveLength(2);
    await killShared(box);
    expect(await underWay).toMatchObject({ code: -32603, message: expect.stringContaining("may have run") });
    await expect.poll(() => isAlive(first)).toBe(false);

    expect(await serverPid(window)).not.toBe(first);
    expect(up.received("tools/call")).toHaveLength(3);
    await expect.poll(() => window.call("talk__change").then(() => heard)).toContain("notifications/resources/updated");
    expect(errors).toEqual([]);
    // The dead process's record and socket have been cleared away.
    expect(readdirSync(recordsFolder(box.dataDir))).toHaveLength(posix ? 2 : 1);
  });
});

test("a window whose shared process keeps dying serves itself, and its client can still be asked", async () => {
  const box = sandbox();
  box.writeConfig({ mcpServers: { talk: talkingServer("legacy", "talk") } });
  const window = await connectClient(box, { capabilities: { elicitation: { form: {} } } });
  window.client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { colour: "teal" } }));
  for (let crashes = 0; crashes < 3; crashes++) {
    await expect.poll(() => processesOf(box)).toMatchObject([{ windows: 1 }]);
    const [{ pid }] = await processesOf(box);
    process.kill(pid, "SIGKILL");
    await expect.poll(() => isAlive(pid)).toBe(false);
  }
  const ask = () => window.call("talk__ask", { kind: "elicit" }).then(textOf, String);
  await expect.poll(ask).toContain("teal");
  expect(await processesOf(box)).toEqual([]);
});

test("status shows what a window has seen, and daemon stop ends its servers until it is next used", async () => {
  // The store keeps health by launch line, so it can't tell a terminal of a window whose variables differ.
  const { box, up } = withServer({ env: { WHO: "${WHO:-terminal}" } });
  const window = await connectClient(box, { command: { env: { ...box.env, WHO: "editor" } } });
  const first = await serverPid(window);
  const { json } = await runJson(box, ["daemon", "stop"]);
  expect(json.stopped).toMatchObject([{ windows: 1 }]);
  expect(isAlive(first)).toBe(false);
  expect((await runJson(box, ["daemon", "status"])).json).toEqual({ running: false, processes: [] });

  up.rewrite({ exitWith: 3 });
  expect((await window.call("up__act")).isError).toBe(true);
  const down = { name: "up", state: "down", reason: expect.stringContaining("status 3") };
  expect((await runJson(box, ["status"])).json.servers).toMatchObject([down]);
  expect((await run(box, ["server", "list"])).stdout).toMatch(/up +config +down/);
  expect((await runJson(box, ["status", "--no-daemon"])).json.servers).toMatchObject([{ state: "pending" }]);
});

test("a start-up error has the same message and status as in the command's own process, and harms no window", async () => {
  const { box } = withServer();
  const window = await connectClient(box);
  const args = ["serve", "--profile", "missing"];
  const [relayed, own] = await Promise.all([run(box, args), run(box, [...args, "--no-daemon"])]);
  expect(relayed).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("missing") });
  expect(relayed).toEqual(own);
  expect(await serverPid(window)).toBeGreaterThan(0);
});

test.runIf(posix)("after an upgrade, an open window goes on, and a new one gets the new release", async () => {
  const { box } = withServer();
  await run(box, ["sync"]);
  const installed = join(box.home, "package");
  const install = (version) => {
    rmSync(installed, { recursive: true, force: true });
    cpSync(dirname(CLI), join(installed, "dist/cli"), { recursive: true });
    for (const name of ["node_modules", "assets", "dist/search", "dist/models"])
      symlinkSync(fromRoot(name), join(installed, name));
    const manifest = JSON.parse(readFileSync(fromRoot("package.json"), "utf8"));
    writeFileSync(join(installed, "package.json"), JSON.stringify({ ...manifest, version }));
    return connectClient(box, { command: { args: [join(installed, "dist/cli/main.js"), "serve"] } });
  };
  const windows = [await install("1.0.0"), await install("1.0.10")];
  expect(windows.map(({ client }) => client.getServerVersion().version)).toEqual(["1.0.0", "1.0.10"]);
  // A real upgrade renames these files.
  rmSync(join(installed, "dist/cli/chunks"), { recursive: true });
  for (const { call } of windows) expect(textOf(await call("up__act"))).toContain("tools/call");
  expect(await processesOf(box)).toMatchObject([{ windows: 1 }, { windows: 1 }]);
});

describe.runIf(posix)("the socket", () => {
  test("is private, even when the data folder's path is too long for one, and needs the record's secret", async () => {
    const { box } = withServer();
    const dataDir = join(box.home, "long-".repeat(30));
    await connectClient(box, { command: { args: [CLI, "--data-dir", dataDir, "serve"] } });
    const [number] = recordNumbers(dataDir);
    const { address } = readRecord(dataDir, number);
    const modes = [dirname(address), address, recordFile(dataDir, number)].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600]);

    const stranger = new Channel(connect(address));
    stranger.send(FRAME.hello, "0".repeat(64));
    stranger.send(FRAME.shutDown);
    await stranger.closed;
    expect(stranger.socket.bytesRead).toBe(0);
    expect(await processesOf({ dataDir })).toMatchObject([{ windows: 1 }]);
  });

  test("of a dead process, if something else now listens there, is told nothing of the window", async () => {
    const { box } = withServer();
    const address = join(box.home, "taken.sock");
    let received = "";
    const impostor = createServer((socket) => {
      const channel = new Channel(socket);
      channel.onFrame = (_, body) => {
        received += body;
        channel.send(FRAME.welcome, JSON.stringify({ proof: "guess" }));
      };
    });
    await once(impostor.listen(address), "listening");
    onTestFinished(() => void impostor.close());
    mkdirSync(recordsFolder(box.dataDir), { recursive: true, mode: 0o700 });
    const record = { address, commandProof: "old", processProof: "secret" };
    writeFileSync(recordFile(box.dataDir, 1), JSON.stringify(record), { mode: 0o600 });

    expect(await serverPid(await connectClient(box))).toBeGreaterThan(0);
    expect(received).toMatch(/^(old)+$/);
    expect(recordNumbers(box.dataDir)).toEqual([2]);
  });

  test("is not made in a folder that others can open, and the window serves itself", async () => {
    const { box } = withServer();
    mkdirSync(recordsFolder(box.dataDir), { recursive: true });
    chmodSync(recordsFolder(box.dataDir), 0o777);
    expect(await serverPid(await connectClient(box))).toBeGreaterThan(0);
    expect(readdirSync(recordsFolder(box.dataDir))).toEqual([]);
  });
});
