import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test } from "vitest";
import { answerTo, json, webServer } from "../sources/web-server.js";
import { CLIENTS, connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { run } from "../support/commands.js";
import { sandbox, tool } from "../support/sandbox.js";

const takesScript = { inputSchema: { type: "object", properties: { script: { type: "string" } } } };
const saying = (text) => JSON.stringify({ result: { content: [{ type: "text", text }] } });

async function connect(settings = {}, client = {}) {
  const box = sandbox();
  const app = box.fixture("app", { tools: [tool("get"), tool("create"), tool("delete"), tool("eval", takesScript)] });
  box.writeConfig({ mcpServers: { app: app.entry }, ...settings });
  const sent = () => app.received("tools/call").map(({ params }) => params);
  return { ...(await connectClient(box, client)), box, app, sent };
}

describe.each(CLIENTS)("a script from a $sdk client on $over", (client) => {
  test("makes its calls, tells of each, and gives only what it returns", async () => {
    const { call } = await connect({}, client);
    const progress = [];
    const script = `const a = await tools.app__get(${saying('{"n": 19}')});
      const b = await tools.app__create(${saying('{"n": 23}')});
      await new Promise((resolve) => setTimeout(resolve, 20));
      return a.n + b.n;`;
    const reply = await call("call_tool", { script }, { onprogress: (update) => progress.push(update.progress) });
    expect(reply.content).toEqual([{ type: "text", text: "42" }]);
    expect(progress).toEqual([1, 2]);
  });

  const DELETES = `const { id } = await tools.app__create(${saying('{"id": 4200}')});
    await Promise.all([1, 2].map((n) => tools.app__delete({ id: id + n })));
    return "gone";`;

  test.each([
    ["accept", ["create", "delete", "delete"]],
    ["decline", ["create"]],
  ])(
    "asks once about its destructive calls, with their computed arguments, and the user may %s",
    async (action, calls) => {
      const connected = await connect({}, { ...client, capabilities: { elicitation: { form: {} } } });
      const asked = [];
      connected.client.setRequestHandler(
        client.sdk === "1.x" ? ElicitRequestSchema : "elicitation/create",
        ({ params }) => {
          asked.push(params.message);
          return action === "accept" ? { action, content: {} } : { action };
        },
      );
      const reply = await connected.call("call_destructive_tool", { script: DELETES });
      expect(errorCodeOf(reply) ?? textOf(reply)).toBe(action === "accept" ? "gone" : "approval_declined");
      expect(asked).toEqual([expect.stringMatching(/4201.*4202/s)]);
      expect(connected.sent().map(({ name }) => name)).toEqual(calls);
    },
  );

  test("pauses if the client can't ask, and goes on once approved", async () => {
    const { box, call, sent } = await connect({}, client);
    const paused = await call("call_destructive_tool", { script: DELETES });
    expect(errorCodeOf(paused)).toBe("approval_required");
    await run(box, ["approve", paused._meta["toolcaddy/error"].approval_id]);
    expect(textOf(await call("call_destructive_tool", { script: DELETES }))).toBe("gone");
    expect(sent().map(({ name }) => name)).toEqual(["create", "delete", "delete"]);
  });

  test("stops when its request is cancelled", async () => {
    const { call, app, sent } = await connect({}, client);
    const stop = new AbortController();
    const script = "await tools.app__get({ sleepMs: 60000 }).catch(() => {}); await tools.app__create({});";
    const reply = call("call_tool", { script }, { signal: stop.signal });
    await expect.poll(sent).toHaveLength(1);
    stop.abort();
    await expect(reply).rejects.toThrow();
    // On HTTP each era cancels in its own way, and all must reach the server.
    await expect.poll(() => app.received("notifications/cancelled")).toHaveLength(1);
    await call("call_tool", { script: "await tools.app__get({})" });
    expect(sent().map(({ name }) => name)).toEqual(["get", "get"]);
  });
});

test("each wrapper caps its script, and names the one that would carry it", async () => {
  const { call, sent } = await connect();
  const script = "await tools.app__get({}); await tools.app__create({}); await tools.app__delete({});";
  for (const wrapper of ["call_read_tool", "call_tool"]) {
    const reply = await call(wrapper, { script });
    expect(reply._meta["toolcaddy/error"]).toMatchObject({ code: "wrong_wrapper", call_with: "call_destructive_tool" });
  }
  expect(errorCodeOf(await call("call_read_tool", { script: 'await tools["app__" + "create"]({})' }))).toBe(
    "wrong_wrapper",
  );
  expect(sent()).toEqual([]);
});

test.each([
  [{ name: "app__get" }, '"name"'],
  [{ arguments: { id: 1 } }, '"arguments"'],
  [{ calls: [{ name: "app__get" }] }, '"calls"'],
  [{ script: ["return 1"] }, "must be text"],
  [{ script: undefined, calls: [{ script: "return 1" }] }, "in place of"],
])("a script with %j is refused, and nothing runs", async (beside, cause) => {
  const { call, sent } = await connect();
  const reply = await call("call_tool", { script: "await tools.app__create({})", ...beside });
  expect(errorCodeOf(reply)).toBe("request_invalid");
  expect(textOf(reply)).toContain(cause);
  expect(sent()).toEqual([]);
});

test("keys that a model fills with blanks, and a client's own, are no mixture", async () => {
  const { call, sent } = await connect();
  const blanks = { name: "", arguments: {}, calls: [], dry_run: false, wait_for_previous: true };
  expect(textOf(await call("call_read_tool", { ...blanks, script: "return 1" }))).toBe("1");
  await call("call_read_tool", { name: "app__get", script: "" });
  await call("call_read_tool", { calls: [{ name: "app__get", script: null }], script: null });
  expect(sent().map((params) => params.arguments)).toEqual([{}, {}]);
});

test("a tool's own script argument may stand beside its name, and goes to that tool", async () => {
  const { call, sent } = await connect();
  await call("call_destructive_tool", { name: "app__eval", script: "ls -l" });
  expect(sent()).toMatchObject([{ name: "eval", arguments: { script: "ls -l" } }]);
});

test("so it does when it comes before the tool's server has been listed", async () => {
  const url = await webServer((rpc, response) => {
    if (rpc.method !== "tools/list") return json(response, answerTo(rpc));
    setTimeout(() => json(response, { ...answerTo(rpc), result: { tools: [tool("eval", takesScript)] } }), 300);
  });
  const { call } = await connect({ mcpServers: { late: { url } } });
  expect(textOf(await call("call_destructive_tool", { name: "late__eval", script: "ls -l" }))).toBe("done");
});

test("a dry run names the tools, and sends nothing", async () => {
  const { call, sent } = await connect();
  const reply = await call("call_tool", { script: "await tools.app__create({})", dryRun: "true" });
  expect(JSON.parse(textOf(reply))).toMatchObject({ dry_run: true, tools: [{ tool_id: "app__create" }] });
  expect(sent()).toEqual([]);
});

test("a preview points to result(handle), which gives the whole; a script's own large value is paged", async () => {
  const { call } = await connect({ max_result_tokens: 500 });
  const rows = JSON.stringify(Array.from({ length: 900 }, (_, id) => ({ id })));
  const preview = textOf(await call("call_read_tool", { name: "app__get", arguments: saying(rows) }));
  expect(preview).toContain("await result(handle)");
  const whole = `(await result("${preview.split(/\s/)[1]}"))`;
  expect(textOf(await call("call_read_tool", { script: `return ${whole}.length` }))).toBe("900");
  expect(textOf(await call("call_read_tool", { script: `return ${whole}` }))).toMatch(/^handle: /);
});

test("with scripts off, nothing mentions them, and one is refused", async () => {
  const { call, client } = await connect({ scripts: { enabled: false }, max_result_tokens: 500 });
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(5);
  expect(JSON.stringify([tools, client.getInstructions()])).not.toMatch(/\bscript/);
  const preview = await call("call_read_tool", { name: "app__get", arguments: saying("a line\n".repeat(900)) });
  expect(textOf(preview)).toMatch(/^handle: (?!.*script)/s);
  expect(errorCodeOf(await call("call_read_tool", { script: "return 1" }))).toBe("request_invalid");
});
