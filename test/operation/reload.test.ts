import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import Libsql from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { ConfigWatch } from "../../src/config/watch.js";
import { openGateway } from "../../src/gateway.js";
import { callOn, idsOn, isAlive, ON_POSTGRES, owner, sandbox, tool } from "../support/sandbox.js";

const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 50 });

async function following(box, file = box.configFile) {
  const [infos, warnings] = [[], []];
  const log = { info: (line) => infos.push(line), warn: (line) => warnings.push(line) };
  const configWatch = new ConfigWatch(file);
  const gateway = await openGateway({ config: await configWatch.load(), configWatch, dataDir: box.dataDir, log });
  onTestFinished(() => gateway.close());
  await gateway.catalog.waitForListings();
  return { gateway, infos, warnings };
}

test("an empty or half-written config stops nothing, and a server that is then added leaves the others running", async () => {
  const box = sandbox();
  const [kept, added] = ["kept", "added"].map((name) => box.fixture(name, { tools: [tool("work")] }));
  box.writeConfig({ mcpServers: { kept: kept.entry } });
  const { gateway, warnings } = await following(box);
  await callOn(gateway, "kept__work");
  const launches = kept.launches();
  const next = JSON.stringify({ embeddings: "none", mcpServers: { kept: kept.entry, added: added.entry } });

  writeFileSync(box.configFile, "");
  await soon(() => expect(warnings).toEqual([expect.stringContaining("the file is empty")]));
  writeFileSync(box.configFile, "");
  await delay(1000);
  expect(warnings).toHaveLength(1);
  writeFileSync(box.configFile, next.slice(0, 60));
  await soon(() => expect(warnings[1]).toContain("The last good config stays in use."));
  await callOn(gateway, "kept__work");

  const heard = vi.fn();
  gateway.catalog.onChange(heard);
  writeFileSync(box.configFile, next);
  await soon(() => expect(idsOn(gateway)).toEqual(["kept__work", "added__work"]));
  await soon(() => expect(heard).toHaveBeenCalled());
  expect((await gateway.find(owner, { query: "added work", limit: 1 })).hits[0].tool.id).toBe("added__work");
  await callOn(gateway, "kept__work");
  expect(kept.launches()).toEqual(launches);
  expect(isAlive(launches.at(-1).pid)).toBe(true);
});

test("a server that is removed, disabled or given another endpoint loses its process", async () => {
  const box = sandbox();
  const servers = ["gone", "off", "moved"].map((name) => box.fixture(name, { tools: [tool("work")] }));
  const [gone, off, moved] = servers;
  box.writeConfig({ mcpServers: { gone: gone.entry, off: off.entry, moved: moved.entry } });
  const { gateway, infos } = await following(box);
  for (const id of idsOn(gateway)) await callOn(gateway, id);
  const pids = servers.map((server) => server.launches().at(-1).pid);
  expect(pids.map(isAlive)).toEqual([true, true, true]);

  box.writeConfig({
    mcpServers: { off: { ...off.entry, disabled: true }, moved: { ...moved.entry, env: { A: "b" } } },
  });
  await soon(() => expect(pids.map(isAlive)).toEqual([false, false, false]));
  await callOn(gateway, "moved__work");
  expect(moved.launches().at(-1).env.A).toBe("b");
  expect(idsOn(gateway)).toEqual(["moved__work"]);
  expect(gateway.servers.list().map(({ state }) => state)).toEqual(["disabled", "ready"]);
  expect(infos).toEqual(['Reloaded the config: "off" disabled, "moved" replaced, "gone" removed.']);
});

test("lists, overrides, hints, timeouts and settings change with no new process, or are said to need a restart", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("get_a"), tool("get_b"), tool("get_c"), tool("delete_all")] });
  box.writeConfig({ mcpServers: { up: up.entry } });
  const { gateway, warnings } = await following(box);
  await callOn(gateway, "up__get_a");
  const launches = up.launches();

  const options = { deny_tools: ["*_b"], tool_overrides: { get_c: { description: "Zebras." } }, call_timeout_ms: 300 };
  box.writeConfig({
    mcpServers: { up: { ...up.entry, ...options, hint: "Be brief.", domain: "zoo" } },
    domains: { zoo: { description: "Animals", hint: "Be kind." } },
    policy: { destructive: "deny" },
    core_tools: ["up__get_a"],
    max_tools_per_request: 1,
    tool_exposure_mode: "direct_flat",
  });
  await soon(() => expect(idsOn(gateway)).toEqual(["up__get_a", "up__get_c"]));
  expect(gateway.catalog.view(owner).domains).toMatchObject([
    { name: "zoo", description: "Animals", hints: ["Be kind.", "Be brief."], toolCount: 2 },
  ]);
  expect((await gateway.find(owner, { query: "zebras", limit: 1 })).hits[0].tool.id).toBe("up__get_c");
  expect((await gateway.search.provision(owner, { toolIds: idsOn(gateway) })).tools).toHaveLength(1);
  await expect(callOn(gateway, "up__delete_all")).rejects.toMatchObject({ code: "tool_denied" });
  await expect(callOn(gateway, "up__get_a", { sleepMs: 20_000 })).rejects.toMatchObject({ code: "upstream_timeout" });
  expect(gateway.config).toMatchObject({ coreTools: ["up__get_a"], toolExposureMode: "direct_discovery" });
  expect(warnings).toContain('The change to "tool_exposure_mode" takes effect when Toolcaddy is restarted.');
  expect(up.launches()).toEqual(launches);
});

test.skipIf(process.platform === "win32")("a config is followed through a link, also one that is moved", async () => {
  const box = sandbox();
  const [link, other] = [join(box.home, "link.json"), join(box.home, "other.json")];
  box.writeConfig({ workspace: "w" });
  symlinkSync(box.configFile, link);
  const { gateway } = await following(box, link);

  box.writeConfig({ workspace: "w", max_tool_tokens: 111 });
  await soon(() => expect(gateway.config.maxToolTokens).toBe(111));
  writeFileSync(other, readFileSync(link, "utf8").replace("111", "222"));
  symlinkSync(other, `${link}.new`);
  renameSync(`${link}.new`, link);
  rmSync(box.configFile);
  await soon(() => expect(gateway.config.maxToolTokens).toBe(222));
});

test.skipIf(ON_POSTGRES)("a new denial binds while the store is locked", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("get_a"), tool("get_b")] });
  box.writeConfig({ mcpServers: { up: up.entry } });
  const { gateway } = await following(box);
  const db = new Libsql(join(box.dataDir, "toolcaddy.db"));
  db.exec("pragma busy_timeout = 5000; begin immediate");
  try {
    // A changed entry must be recorded in the store, which is the write that waits.
    box.writeConfig({
      mcpServers: { up: { ...up.entry, deny_tools: ["get_a"] }, off: { ...up.entry, disabled: true } },
    });
    await expect.poll(() => idsOn(gateway), { timeout: 4000 }).toEqual(["up__get_b"]);
  } finally {
    db.exec("rollback");
    db.close();
  }
});
