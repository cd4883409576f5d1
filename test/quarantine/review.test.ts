import { expect, test } from "vitest";
import { diffDefinitions } from "../../src/catalog/definition-diff.js";
import { run } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { callOn, idsOn, ON_POSTGRES, owner, sandbox, tool } from "../support/sandbox.js";
import { BAD, clean, database, flagged, ID, outcomesIn, rig, soon, toolOn } from "./rig.js";

const other = (more = "") => ({ ...flagged(more), name: "get_other" });

test.skipIf(ON_POSTGRES)("a release is of the exact definition that was shown, and only an admin's", async () => {
  const { box, gateway, offer } = await rig([clean()]);
  const { quarantine } = gateway;
  await offer(flagged());
  const shown = await quarantine.show(owner, ID);
  expect(shown.findings[0]).toMatchObject({ path: "description" });
  expect(shown.diff.filter((line) => /^[+-]/.test(line))).toEqual([
    '-  "description": "Gets a note.",',
    `+  "description": "Gets a note. ${BAD}",`,
  ]);

  await offer(flagged(" And more."));
  const { fingerprint } = toolOn(gateway);
  await expect(quarantine.release(owner, ID, shown.tool.fingerprint)).rejects.toMatchObject({ code: "conflict" });
  await expect(quarantine.release(owner, ID, "")).rejects.toMatchObject({ code: "request_invalid" });
  for (const action of ["list", "show", "release", "releaseServer", "hold"]) {
    const refused = quarantine[action]({ ...owner, admin: false }, ID, fingerprint);
    await expect(refused).rejects.toMatchObject({ code: "forbidden" });
  }
  await quarantine.release(owner, ID, fingerprint.slice(0, 8));
  expect(idsOn(gateway)).toEqual([ID]);
  expect(await offer(flagged())).toBe("quarantined");
  expect(await offer(flagged(" And more."))).toBe("active");
  expect(outcomesIn(box)).toEqual(["held", "held", "released", "held", "cleared"]);
});

test("a server's tools are released together, unless what it holds has changed since the review", async () => {
  const { gateway, offer } = await rig([flagged(), other()]);
  const releaseAll = ({ servers }) => gateway.quarantine.releaseServer(owner, "up", servers[0].fingerprint);
  const reviewed = await gateway.quarantine.list(owner, { server: "up" });
  await offer(flagged(), other(" And more."));
  await expect(releaseAll(reviewed)).rejects.toMatchObject({ code: "conflict" });
  await releaseAll(await gateway.quarantine.list(owner));
  expect(idsOn(gateway)).toEqual([ID, "up__get_other"]);
});

test("a hold by hand outlasts a change, and it and its release reach a running gateway", async () => {
  const { box, gateway, offer, release } = await rig([clean()], { screening: { hold: "none" } });
  const running = await box.open();
  await gateway.quarantine.hold(owner, ID, "Under review");
  await soon(() => expect(running.servers.list()[0].warnings).toHaveLength(1));
  expect(idsOn(running)).toEqual([]);
  expect(await offer(clean("Gets one note."))).toBe("quarantined");
  await release();
  await soon(() => expect(idsOn(running)).toEqual([ID]));
});

test("REST lists, shows, releases and holds", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [flagged(), other()] });
  const { url } = await serve(box, { mcpServers: { up: up.entry } });
  const get = (path) => send(`${url}/api/v1/quarantine${path}`);
  const post = (path, body = undefined) => send(`${url}/api/v1/quarantine${path}`, { method: "POST", body });

  const { json: shown } = await get(`/${ID}`);
  expect(shown).toMatchObject({ causes: ["flagged"], trusted: null, diff: expect.stringContaining(BAD) });
  expect((await post(`/${ID}/release`, { fingerprint: "0".repeat(32) })).status).toBe(409);
  expect((await post(`/${ID}/release`, { fingerprint: shown.fingerprint })).json.status).toBe("active");
  expect((await post(`/${ID}/hold`)).json).toMatchObject({ causes: ["operator"], held_by: "admin" });
  const { tools } = (await post("/release", (await get("?server=up")).json.servers[0])).json;
  expect(tools.map(({ status }) => status)).toEqual(["active", "active"]);
  expect((await get("/up__get_nothing")).status).toBe(404);
});

test("the command spells out what is hidden, and its release reaches a running gateway and the audit log", async () => {
  const { box, offer } = await rig([clean()]);
  await offer(flagged("\u001b[2J\u202e\u{e0041}"));
  const running = await box.open();
  await expect(callOn(running, ID)).rejects.toMatchObject({ code: "tool_quarantined" });
  const { stdout } = await run(box, ["quarantine", "--server", "up"]);
  expect(stdout).toContain("\\u001b[2J\\u{202e}\\u{e0041}");
  expect(stdout).toMatch(/^[\n -~…]*$/);
  const release = /run toolcaddy (quarantine release .*)\n$/.exec(stdout)[1].split(" ");
  expect(await run(box, release)).toMatchObject({ status: 0, stdout: `${ID} is active.\n` });

  await soon(() => expect(idsOn(running)).toEqual([ID]));
  expect((await callOn(running, ID)).isError).toBeUndefined();
  const detail = { fingerprint: toolOn(running).fingerprint, causes: ["flagged"] };
  expect((await running.auditLog.list(owner, { kind: ["quarantine"] })).events).toMatchObject([
    { outcome: "released", tool_id: ID, principal: "local", surface: "cli", detail },
    { outcome: "held", tool_id: ID, principal: null, detail },
  ]);
});

test.skipIf(ON_POSTGRES)(
  "a definition whose verdict is lost is held, and can't be released until it is screened again",
  async () => {
    const { box, gateway, offer, release } = await rig([clean()]);
    await offer(clean("Gets one note."));
    database(box)
      .prepare("delete from verdicts where fingerprint = ?")
      .run([toolOn(gateway).fingerprint]);
    expect((await gateway.quarantine.hold(owner, ID)).causes).toEqual(["unscreened", "operator"]);
    await expect(release()).rejects.toMatchObject({ code: "conflict" });
    await gateway.sync();
    await release();
    expect(idsOn(gateway)).toEqual([ID]);
    expect(outcomesIn(box)).toEqual(["held", "released"]);
  },
);

test("a held tool still answers to its bare name, but takes no other tool's", async () => {
  const box = sandbox();
  const entry = (name, tools) => ({ ...box.fixture(name, { tools }).entry, prefix: false });
  const mcpServers = { up: entry("up", [flagged(), other()]), good: entry("good", [tool("get_other")]) };
  const gateway = await box.open({ mcpServers }, { oneShot: true });
  await gateway.sync();
  await expect(callOn(gateway, "get_note")).rejects.toMatchObject({ code: "tool_quarantined" });
  expect((await gateway.quarantine.show(owner, "get_note")).tool.id).toBe(ID);
  expect((await gateway.call(owner, { name: "get_other", arguments: {} })).tool.id).toBe("good__get_other");
});

test("a diff ignores the order of keys, and is whole even when nearly every line differs", async () => {
  expect(await diffDefinitions({ name: "a", title: "b" }, { title: "b", name: "a" })).toEqual([]);
  const listing = (word) => tool("a", { examples: Array.from({ length: 600 }, (_, at) => `${word} ${at}`) });
  const diff = await diffDefinitions(listing("old"), listing("new"));
  expect(diff.filter((line) => /^(-.*old|\+.*new)/.test(line))).toHaveLength(1200);
});
