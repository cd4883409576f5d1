import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tool } from "../reply/rig.js";
import { run, runJson } from "../support/commands.js";
import { sandbox } from "../support/sandbox.js";
import { billingAgent, chat, desk, ledger } from "./catalog.js";

function saved(box, servers) {
  const file = join(box.home, "inventory.json");
  writeFileSync(file, JSON.stringify({ servers }));
  return file;
}

test("an inventory's faults are each reported with advice, and no server is launched", async () => {
  const box = sandbox();
  const idle = box.fixture("idle", { tools: chat });
  box.writeConfig({ mcpServers: { idle: idle.entry }, agents: { billing: billingAgent } });
  const file = saved(box, {
    ledger,
    odd: [
      tool("blank", ""),
      tool("blank", "Again."),
      tool("helper", "This tool does various things."),
      tool("shy", "It is what it is."),
      tool("repay", ledger[0].description),
      tool("essay", "Compose an essay. ".repeat(400)),
      tool("delete_everything", "Deletes every record.", {}, { annotations: { readOnlyHint: true } }),
      tool("crooked", "Takes a list.", {}, { inputSchema: { type: "array" } }),
    ],
  });
  const { status, json } = await runJson(box, ["audit", file]);
  expect(status).toBe(0);
  expect(json.findings.map(({ kind, subject }) => `${kind} ${subject}`)).toEqual([
    "invalid_tool odd__crooked",
    "safety_mismatch odd__delete_everything",
    "missing_description odd__blank",
    "not_findable odd__shy",
    "duplicate odd__blank",
    "duplicate odd__repay",
    "vague_description odd__helper",
    "vague_description odd__shy",
    "token_hog odd__essay",
  ]);
  expect(json.summary).toMatchObject({ servers: 2, tools: 8, safety: { destructive: 1 } });
  expect(idle.launches()).toEqual([]);

  const { stdout } = await run(box, ["audit", file, "--server", "odd"]);
  expect(stdout).toMatch(/Tools +6 on 1 server/);
  for (const said of json.findings.flatMap(({ problem, advice }) => [problem, advice])) expect(stdout).toContain(said);
  expect(await run(box, ["audit", file, "--server", "nope"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("ledger"),
  });
});

test("the live catalog's graph has every kind of node and edge, and what is declared in vain is reported", async () => {
  const box = sandbox();
  const entry = (name, tools) => box.fixture(name, { tools }).entry;
  const refund_charge = {
    scopes: ["pay"],
    conflicts_with: ["void_invoice"],
    works_with: ["chat__post_message"],
    requires: ["gone"],
  };
  box.writeConfig({
    mcpServers: {
      chat: entry("chat", chat),
      desk: entry("desk", desk),
      ledger: { ...entry("ledger", ledger), domain: "money", tool_overrides: { refund_charge } },
    },
    agents: { billing: billingAgent, lost: { description: "Away", tools: ["no__*"], entry_tool: "no__way" } },
  });
  const { status, json } = await runJson(box, ["audit"]);
  expect(status).toBe(0);
  expect(json.graph.edges.map(({ from, kind, to, origin }) => `${from} ${kind} ${to} ${origin}`)).toEqual(
    expect.arrayContaining([
      "server:ledger owns_tool tool:ledger__refund_charge declared",
      "server:ledger handles_domain domain:money declared",
      "agent:billing owns_tool tool:ledger__void_invoice declared",
      "agent:billing handles_domain domain:money derived",
      "tool:ledger__refund_charge has_capability capability:refund:charge derived",
      "tool:ledger__refund_charge requires_scope permission:pay declared",
      "tool:ledger__refund_charge conflicts_with tool:ledger__void_invoice declared",
      "tool:ledger__refund_charge works_with tool:chat__post_message declared",
      "tool:chat__post_message works_with tool:chat__list_channels derived",
    ]),
  );
  const ids = json.graph.nodes.map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(json.graph.edges.flatMap(({ from, to }) => [from, to])));
  expect(json.findings.filter(({ kind }) => kind === "broken_reference")).toMatchObject([
    { subject: "ledger__refund_charge", problem: expect.stringContaining("gone") },
    { subject: "agent:lost", problem: expect.stringContaining("no__way") },
    { subject: "agent:lost", problem: expect.stringContaining("no__*") },
  ]);
});

test("Mermaid needs no config, keeps names as text, and keeps within its limits", async () => {
  const box = sandbox();
  const many = (count) => Array.from({ length: count }, (_, at) => tool(`get_item${at}`, ""));
  const file = saved(box, { 'a"] --> <b>\nend': many(2), large: many(600) });
  const draw = async (...args) => {
    const { stdout, stderr } = await run(box, ["audit", file, "--mermaid", ...args], {
      env: { TOOLCADDY_CONFIG: undefined },
    });
    expect(stderr).toBe("");
    return stdout;
  };
  const overview = await draw();
  expect(overview).toContain('[["large #40;600#41;"]]');
  expect(overview).toContain('"a#34;#93; --#62; #60;b#62; end');
  const large = await draw("--server", "large");
  expect(large).toContain("get#95;item0");
  expect(large).toMatch(/Only \d+ of 601 edges/);
  expect(large.match(/->\|/g).length).toBeLessThan(500);
});

test("in a large inventory, the tools that are hard to find are reported, though they come last", async () => {
  const box = sandbox();
  box.writeConfig({});
  const word = (number) => `${number}`.replace(/\d/g, (digit) => `${"bcdfghjklm"[digit]}o`);
  const plain = Array.from({ length: 400 }, (_, at) =>
    tool(`t${at}`, `Polishes ${word(at + 1000)} ${word(at + 5000)}.`),
  );
  const twins = [..."abcdefg"].map((name) => tool(`twin_${name}`, "Feeds the office cat."));
  const file = saved(box, { many: [...plain, ...twins] });
  const { json } = await runJson(box, ["audit", file]);
  const unfound = json.findings.filter(({ kind }) => kind === "not_findable");
  expect(unfound.map(({ subject }) => subject)).toEqual(["many__twin_f", "many__twin_g"]);
  expect(json.search.skipped).toBe(107);

  const exhaustive = (await runJson(box, ["audit", file, "--all"])).json;
  expect([exhaustive.search.skipped, exhaustive.findings]).toEqual([undefined, json.findings]);
});
