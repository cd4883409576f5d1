import { expect, test } from "vitest";
import { redactedArguments } from "../../src/calls/redact-arguments.js";
import { ownerCaller } from "../../src/domain/caller.js";
import { run } from "../support/commands.js";
import { owner, sandbox, tool } from "../support/sandbox.js";

const SECRET = "the-servers-own-secret";
const inputSchema = { type: "object", properties: { n: { type: "integer" }, mode: { enum: ["a"] } } };
const failure = (text) => ({ isError: true, content: [{ type: "text", text }] });

async function rig(audit = {}) {
  const box = sandbox();
  const up = { ...box.fixture("up", { tools: [tool("get", { inputSchema })] }).entry, env: { API_KEY: SECRET } };
  const gateway = await box.open({ mcpServers: { up }, audit, policy: {} });
  async function logged(surface, args) {
    const outcome = await gateway
      .call(ownerCaller(surface), { name: "up__get", arguments: args })
      .catch((error) => error);
    const { events } = await gateway.auditLog.list(owner);
    return events.find(({ id }) => id === (outcome.callId ?? outcome.details.call_id));
  }
  return { box, gateway, logged };
}

test("by default only a stdio call that fails keeps its values, redacted, and activity shows them", async () => {
  const { box, gateway, logged } = await rig();
  expect((await logged("stdio", { city: "Lisbon" })).detail).toEqual({});
  const bad = { n: "Lisbon", mode: "Oporto", password: "hunter2", note: `use ${SECRET}` };
  const remote = await logged("http", bad);
  expect(remote).toMatchObject({ outcome: "arguments_invalid", detail: { argument_names: Object.keys(bad) } });
  expect(JSON.stringify(remote)).not.toMatch(/Lisbon|Oporto|hunter2|own-secret/);
  const echoed = {
    city: "Lisbon",
    torn: "Lisbon\ud800",
    code: 4821,
    rawResult: JSON.stringify(failure("No Lisbon for 4821")),
  };
  expect((await logged("http", echoed)).detail.message).toBe("No [redacted] for [redacted]");

  const local = await logged("stdio", bad);
  expect(local.detail.arguments).toEqual({ ...bad, password: "[redacted]", note: "use [redacted]" });
  const [call] = await gateway.auditLog.recentCalls({ ...owner, admin: false }, { callId: local.id, limit: 1 });
  expect(call).toMatchObject({ callId: local.id, arguments: undefined });
  expect((await run(box, ["activity", local.id])).stdout).toContain('"n": "Lisbon"');
});

test("always keeps a successful call's values, and never keeps not even a server's quotation", async () => {
  const always = await rig({ arguments: "always" });
  expect((await always.logged("http", { city: "Lisbon", apiKey: "k" })).detail).toEqual({
    arguments: { city: "Lisbon", apiKey: "[redacted]" },
  });
  const never = await rig({ arguments: "never" });
  const entry = await never.logged("stdio", { city: "Lisbon", rawResult: JSON.stringify(failure("No LISBON")) });
  expect(entry.outcome).toBe("tool_error");
  expect(JSON.stringify(entry)).not.toMatch(/lisbon|city/i);
});

const FILLER = "x1".repeat(10);
test.each([
  [{ headers: [{ name: "Authorization", value: "plain" }] }, "plain"],
  [{ nested: { clientSecret: { any: "plain" } } }, "plain"],
  [{ text: `see ghp_${FILLER}` }, FILLER],
  [{ text: `eyJ${FILLER}.${FILLER}.${FILLER}` }, FILLER],
  [{ text: `curl -H "Authorization: Bearer ${FILLER}"` }, FILLER],
  [{ url: "postgres://ada:plain@db.example/app" }, "plain"],
  [{ url: "https://example.com/?access_token=plain&page=2" }, "plain"],
  [{ body: '{"password": "quite plain"}' }, "plain"],
  [{ text: `Ab${FILLER}${FILLER}` }, FILLER],
  [{ text: `${"word ".repeat(98)}${SECRET}` }, "the-serv"],
  [{ [SECRET]: 1 }, SECRET],
])("a credential is taken out of %j", (args, credential) => {
  const kept = JSON.stringify(redactedArguments(args, [SECRET]));
  expect(kept).toContain("[redacted]");
  expect(kept).not.toContain(credential);
});

test("ordinary values are kept, and huge or deep ones are cut", () => {
  const args = { id: "0b7e4c1a-52f3-4d6e-9a41-7c2f8e5d3b60", max_tokens: 5, author: "Ada", path: "/a/b.txt", on: true };
  expect(redactedArguments(args, [])).toEqual(args);
  const deep = Array.from({ length: 50_000 }).reduce((inner) => [inner], 1);
  const wide = Object.fromEntries(
    Array.from({ length: 5_000 }, (_, at) => [`k${at}`, Array(60).fill("v ".repeat(400))]),
  );
  expect(JSON.stringify(redactedArguments({ deep, wide }, [])).length).toBeLessThan(6_000);
});
