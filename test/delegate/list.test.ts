import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { listTools } from "../../src/mcp/tool-list.js";
import { delegateName } from "../../src/mcp/tools/delegate.js";
import { errorCodeOf, textOf } from "../support/clients.js";
import { CLI, owner, sandbox, tool } from "../support/sandbox.js";
import { NOTES, rig, TOOLS } from "./rig.js";

test("the list is the core tools and one tool for each domain, whose annotations follow its tools", async () => {
  const outputSchema = { type: "object" };
  const servers = (box) => ({
    wiki: { ...box.fixture("wiki", { tools: [tool("get_page", { outputSchema })] }).entry, description: "Team pages" },
    chat: box.fixture("chat", { tools: [tool("send_message")] }).entry,
  });
  const profiles = { reader: { allow: { tools: ["notes__get_*"] } } };
  const config = { core_tools: ["wiki__get_page"], profiles, max_result_tokens: 300 };
  const { client, call, gateway, notes, onToolsChanged } = await rig({ servers, config });
  const changed = vi.fn();
  await onToolsChanged(changed);
  expect((await client.listTools()).tools).toMatchObject([
    { name: "wiki__get_page", outputSchema },
    { name: NOTES, annotations: { destructiveHint: true } },
    {
      name: "delegate_to_specialized_wiki",
      description: "Have an agent do a task in wiki. Team pages. Covers: get_page.",
      annotations: { readOnlyHint: true },
    },
    { name: "delegate_to_specialized_chat", annotations: { destructiveHint: false } },
  ]);
  expect(await listTools(gateway, { ...owner, profile: "reader" })).toMatchObject([
    { name: NOTES, description: expect.stringMatching(/Covers: get_note\.$/), annotations: { readOnlyHint: true } },
  ]);

  const result = { content: [{ type: "text", text: "word ".repeat(2000) }], structuredContent: {} };
  expect(await call("wiki__get_page", { result })).toMatchObject(result);
  expect(errorCodeOf(await call("find_tools", {}))).toBe("tool_unknown");

  notes.rewrite({ tools: TOOLS.slice(0, 1) });
  await gateway.sync();
  await expect.poll(() => changed.mock.calls.length).toBeGreaterThan(0);
});

test("1,300 domains share one small tool, which says where a task fits", async () => {
  const { client, call, gateway, model } = await rig();
  const tools = Array.from({ length: 1299 }, (_, n) => ({
    inputSchema: { type: "object" },
    server: "many",
    name: n === 1200 ? "refund_invoice" : `get_thing_${n}`,
    description: "One of many",
    domain: `Unit ${n}`,
  }));
  await gateway.registry.create(owner, tools);
  const { tools: listed } = await client.listTools();
  expect(listed.map(({ name }) => name)).toEqual(["delegate_to_specialized_agent"]);
  expect(Buffer.byteLength(listed[0].description)).toBeLessThan(2000);

  const ask = (args) => call(listed[0].name, { task: "refund an invoice", ...args });
  expect(textOf(await ask({}))).toMatch(/^Nothing was done.*\n- Unit 1200: Covers: refund_invoice/);
  expect(textOf(await ask({ domain: "billing" }))).toMatch(/no domain "billing".*Unit 1200/s);
  model.will({ text: "Done" });
  expect((await ask({ domain: "unit 1200", invoice: 12 })).content[0].text).toBe("Done");
  expect(model.requests[0].tools).toEqual(["many__refund_invoice", "read_result"]);
  expect(model.requests[0].raw).toContain('{\\"invoice\\":12}');
});

test("names are legal, short, distinct, and no tool's id", () => {
  const alike = ["a b", "a_b", "a__b", "A_b", "_a", "销售", "財務", "x".repeat(26), "x".repeat(27), "x".repeat(28)];
  const domains = new Set([
    ...alike,
    ...fc.sample(fc.string({ minLength: 1, maxLength: 60 }), { numRuns: 500, seed: 1 }),
  ]);
  domains.add(delegateName("a b").replace("delegate_to_specialized_", ""));
  const names = [...domains].map(delegateName);
  expect(new Set(names).size).toBe(domains.size);
  for (const name of names) expect(name).toMatch(/^(?!.*__)[\w-]{25,50}$/);
});

test("with no model, serve exits with 2 and names the other modes, and other commands work", () => {
  const box = sandbox();
  const run = (...args) => spawnSync(process.execPath, [CLI, ...args], { env: box.env, encoding: "utf8" });
  box.writeConfig({ tool_exposure_mode: "delegate" });
  expect(run("serve")).toMatchObject({ status: 2, stderr: expect.stringMatching(/direct_discovery.*direct_flat/s) });
  expect(run("status").status).toBe(0);
  expect(run("doctor").stdout).toContain("needs a chat model");
  box.writeConfig({ tool_exposure_mode: "delegate", chat: { model: "m", api_key: `\${NO_SUCH_KEY}` } });
  expect(run("serve", "--http", "--port", "0")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("NO_SUCH_KEY"),
  });
});
