import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { ConfigWatch } from "../../src/config/watch.js";
import { silentLog } from "../../src/lib/log.js";
import { openSqlite } from "../../src/store/sqlite/connect.js";
import { openTestGateway } from "../support/in-process.js";
import { callOn, owner, sandbox, tool } from "../support/sandbox.js";

const WHOLE = { tokens: ["ci"], call: "tool_quarantined", unclear: false };
const APART = { tokens: [], call: "ran", unclear: false };
const UNCLEAR = { tokens: [], call: "tool_quarantined", unclear: true };

function rig() {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("get_mail"), tool("get_note")] }).entry;
  const at = (name) => join(box.home, name);
  async function open(name, options = {}) {
    const gateway = await openTestGateway({
      config: await loadConfig(at(name)),
      dataDir: box.dataDir,
      log: silentLog,
      ...options,
    });
    onTestFinished(() => gateway.close());
    await gateway.catalog.waitForListings();
    return gateway;
  }
  return {
    up,
    at,
    open,
    write(name, mcpServers = { up }, rest = {}) {
      mkdirSync(dirname(at(name)), { recursive: true });
      writeFileSync(at(name), JSON.stringify({ embeddings: "none", mcpServers, ...rest }));
    },
    link(name, target) {
      symlinkSync(at(target), at("new-link"));
      renameSync(at("new-link"), at(name));
    },
    remove: (name) => rmSync(at(name), { recursive: true }),
    /** With `asReleased`, the store is left as the first release would leave it: no path is recorded. */
    async seed(name, asReleased = false) {
      const gateway = await open(name);
      await gateway.identity.create(owner, { name: "ci" });
      await gateway.quarantine.hold(owner, "up__get_mail");
      await gateway.close();
      if (!asReleased) return;
      const db = await openSqlite(join(box.dataDir, "toolcaddy.db"));
      await db.deleteFrom("config_paths").execute();
      await db.destroy();
    },
    async stateAt(name, id = "up__get_mail") {
      const gateway = await open(name);
      const state = {
        tokens: (await gateway.identity.list(owner)).map((token) => token.name),
        call: await callOn(gateway, id).then(
          () => "ran",
          ({ code }) => code,
        ),
        unclear: (await gateway.health.status()).warnings.some((warning) => warning.includes('"workspace"')),
      };
      await gateway.close();
      return state;
    },
  };
}

test("a link keeps its state when it is repointed at the same servers, and back", async () => {
  const { write, link, seed, stateAt } = rig();
  for (const name of ["v1/c.json", "v2/c.json"]) write(name);
  link("c.json", "v1/c.json");
  await seed("c.json");
  for (const target of ["v2/c.json", "v1/c.json"]) {
    link("c.json", target);
    expect(await stateAt("c.json")).toEqual(WHOLE);
  }
});

test.for([false, true])(
  "a Kubernetes volume keeps its state through an edit (from the first release: %s)",
  async (asReleased) => {
    const { up, write, link, remove, seed, stateAt } = rig();
    write("..1/c.json");
    link("..data", "..1");
    link("c.json", "..data/c.json");
    await seed("c.json", asReleased);
    write("..2/c.json", { up, more: up });
    link("..data", "..2");
    remove("..1");
    expect(await stateAt("c.json")).toEqual(WHOLE);
  },
);

test("a running gateway and a command share their state after a swap", async () => {
  const { up, at, write, link, remove, open } = rig();
  write("..1/c.json");
  link("c.json", "..1/c.json");
  const configWatch = new ConfigWatch(at("c.json"));
  const running = await open("c.json", { config: await configWatch.load(), configWatch });
  write("..2/c.json", { up, more: up });
  link("c.json", "..2/c.json");
  remove("..1");
  await expect.poll(() => running.config.servers.length, { timeout: 10_000 }).toBe(2);
  expect((await running.health.status()).warnings).toEqual([]);
  await (await open("c.json")).quarantine.hold(owner, "up__get_mail");
  await expect
    .poll(() => callOn(running, "up__get_mail").catch(({ code }) => code), { timeout: 10_000 })
    .toBe("tool_quarantined");
});

test.for([false, true])(
  "a moved config takes its state along, and frees its old path (from the first release: %s)",
  async (asReleased) => {
    const { up, at, write, seed, stateAt } = rig();
    write("a.json");
    await seed("a.json", asReleased);
    renameSync(at("a.json"), at("b.json"));
    expect(await stateAt("b.json")).toEqual(WHOLE);
    write("a.json", { other: up });
    expect(await stateAt("a.json", "other__get_mail")).toEqual(APART);
    renameSync(at("b.json"), at("c.json"));
    expect(await stateAt("c.json")).toEqual(WHOLE);
  },
);

test.for([false, true])(
  "a config that a link has replaced is the same by either path (from the first release: %s)",
  async (asReleased) => {
    const { at, write, link, seed, stateAt } = rig();
    write("a.json");
    await seed("a.json", asReleased);
    renameSync(at("a.json"), at("dotfile.json"));
    link("a.json", "dotfile.json");
    expect([await stateAt("dotfile.json"), await stateAt("a.json")]).toEqual([WHOLE, WHOLE]);
  },
);

test("a copy, and a config with other servers, stay apart", async () => {
  const { up, write, remove, seed, stateAt } = rig();
  write("a.json");
  await seed("a.json");
  write("copy.json");
  expect(await stateAt("copy.json")).toEqual(APART);
  remove("a.json");
  write("other.json", { other: up });
  expect(await stateAt("other.json", "other__get_mail")).toEqual(APART);
});

test("a link that switches between two configs gives each its own state", async () => {
  const { up, write, link, seed, stateAt } = rig();
  write("work.json");
  write("home.json", { other: up });
  link("c.json", "work.json");
  await seed("c.json");
  link("c.json", "home.json");
  expect(await stateAt("c.json", "other__get_mail")).toEqual(APART);
  link("c.json", "work.json");
  expect(await stateAt("c.json")).toEqual(WHOLE);
});

test("where the servers differ, restrictions bind and tokens don't, until the setting decides", async () => {
  const { up, at, write, remove, open, seed, stateAt } = rig();
  write("a.json");
  await seed("a.json");
  const old = await open("a.json");
  await old.registry.update(owner, "up__get_note", { scopes: ["notes"] });
  await old.close();
  remove("a.json");
  const servers = { up: { ...up, env: { ACCOUNT: "another" } } };
  write("b.json", servers);
  expect([await stateAt("b.json"), await stateAt("b.json", "up__get_note")]).toEqual([UNCLEAR, UNCLEAR]);
  const reviewed = await open("b.json");
  const { fingerprint } = await reviewed.quarantine.show(owner, "up__get_mail");
  await reviewed.quarantine.release(owner, "up__get_mail", fingerprint);
  await reviewed.close();
  expect(await stateAt("b.json")).toEqual({ ...UNCLEAR, call: "ran" });
  write("b.json", servers, { workspace: at("a.json") });
  expect(await stateAt("b.json")).toEqual(WHOLE);
});

test("of two workspaces that fit, neither is adopted", async () => {
  const { write, remove, seed, stateAt } = rig();
  for (const name of ["old/a.json", "old/b.json"]) {
    write(name);
    await seed(name);
  }
  remove("old");
  write("c.json");
  expect(await stateAt("c.json")).toEqual(UNCLEAR);
});

test("a link that was repointed before any path was recorded is unclear while its old target exists", async () => {
  const { write, link, seed, stateAt } = rig();
  for (const name of ["v1.json", "v2.json"]) write(name);
  link("c.json", "v1.json");
  await seed("c.json", true);
  link("c.json", "v2.json");
  expect(await stateAt("c.json")).toEqual(UNCLEAR);
});
