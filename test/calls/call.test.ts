import { expect, test } from "vitest";
import { ownerCaller } from "../../src/domain/caller.js";
import { listTools } from "../../src/mcp/tool-list.js";
import { callOn, idsOn, owner, sandbox, tool } from "../support/sandbox.js";

async function gatewayWith(tools, entry = {}, config = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools });
  const gateway = await box.open({ mcpServers: { up: { ...up.entry, ...entry } }, ...config });
  await gateway.catalog.waitForListings();
  return { gateway, up, box };
}

test("bad arguments are each named, with the schema, and nothing is sent", async () => {
  const inputSchema = {
    type: "object",
    properties: {
      size: { enum: ["s", "m"] },
      lines: { type: "array", items: { type: "object", properties: { count: { type: "integer" } } } },
    },
    required: ["customer"],
    additionalProperties: false,
  };
  const { gateway, up } = await gatewayWith([tool("order", { inputSchema })]);
  const error = await callOn(gateway, "up__order", { size: "xl", lines: [{ count: "many" }], colour: 1 }).catch(
    (error) => error,
  );
  expect(error).toMatchObject({
    code: "arguments_invalid",
    details: { input_schema: inputSchema, call_id: expect.any(String) },
  });
  expect(error.details.problems.map(({ field }) => field).sort()).toEqual([
    "colour",
    "customer",
    "lines[0].count",
    "size",
  ]);
  expect(up.received("tools/call")).toEqual([]);
});

test.each(["up__list_invoice", "list_invoices", "up.listInvoices", "mcp__toolcaddy__up__list_invoices"])(
  "%s gets the nearest id",
  async (name) => {
    const { gateway } = await gatewayWith([tool("send_mail"), tool("list_invoices")]);
    await expect(callOn(gateway, name)).rejects.toMatchObject({
      code: "tool_unknown",
      details: { nearest: ["up__list_invoices"] },
    });
  },
);

test("each wrapper carries its own classes and no others", async () => {
  const claimsRead = { annotations: { readOnlyHint: true } };
  const { gateway } = await gatewayWith([
    tool("list_notes"),
    tool("create_note"),
    tool("run_shell_command"),
    tool("delete_note", claimsRead),
  ]);
  const carried = async (wrapper) => {
    const outcomes = await Promise.allSettled(idsOn(gateway).map((id) => callOn(gateway, id, {}, { wrapper })));
    return outcomes.map((outcome) => outcome.reason?.details.call_with ?? outcome.status);
  };
  expect(await carried("call_read_tool")).toEqual([
    "fulfilled",
    "call_tool",
    "call_destructive_tool",
    "call_destructive_tool",
  ]);
  expect(await carried("call_tool")).toEqual([
    "fulfilled",
    "fulfilled",
    "call_destructive_tool",
    "call_destructive_tool",
  ]);
  expect(await carried("call_destructive_tool")).toEqual(["fulfilled", "fulfilled", "fulfilled", "fulfilled"]);
});

test("a tool that a list or the policy denies is not seen, found, suggested or called", async () => {
  const tools = [tool("list_notes"), tool("get_note"), tool("delete_note")];
  const { gateway, up } = await gatewayWith(tools, { deny_tools: ["get_*"] }, { policy: { destructive: "deny" } });
  expect(idsOn(gateway)).toEqual(["up__list_notes"]);
  expect(
    (await gateway.find(owner, { query: "up__get_note; delete note", limit: 5 })).hits.map((hit) => hit.tool.id),
  ).toEqual(["up__list_notes"]);
  expect(gateway.catalog.view(owner).nearest("up__delete_notes")).not.toContain("up__delete_note");
  for (const id of ["up__get_note", "up__delete_note"])
    await expect(callOn(gateway, id)).rejects.toMatchObject({ code: "tool_denied" });
  expect(up.received("tools/call")).toEqual([]);
});

test("over HTTP a destructive call waits for approval, which lets that call through once", async () => {
  const { gateway, up, box } = await gatewayWith([tool("delete_note")]);
  const attempt = (args) => gateway.call(ownerCaller("http"), { name: "up__delete_note", arguments: args });
  const refusal = await attempt({ id: 1, hard: true }).catch((error) => error);
  expect(refusal.code).toBe("approval_required");

  await (await box.open()).approvals.approve(ownerCaller("cli"), refusal.details.approval_id);
  await expect(attempt({ id: 2, hard: true })).rejects.toMatchObject({ code: "approval_required" });
  await attempt({ hard: true, id: 1 });
  await expect(attempt({ id: 1, hard: true })).rejects.toMatchObject({ code: "approval_required" });
  expect(up.received("tools/call")).toHaveLength(1);
});

test("a crash gives the end of the server's stderr without its secrets, and the next call works", async () => {
  const { gateway } = await gatewayWith([tool("work")], { env: { API_TOKEN: "sk-very-secret-value" } });
  const error = await callOn(gateway, "up__work", { stderr: "bad key sk-very-secret-value", exitWith: 3 }).catch(
    (error) => error,
  );
  expect(error.code).toBe("upstream_unavailable");
  expect(error.message).toMatch(/exited with status 3[\s\S]*bad key \[redacted\]/);
  await callOn(gateway, "up__work");
  expect(gateway.servers.list()[0].state).toBe("ready");
});

test("a call to a server that can't start says why", async () => {
  const gateway = await sandbox().open({ mcpServers: { up: { command: "no-such-command-anywhere" } } });
  await expect(callOn(gateway, "up__work")).rejects.toMatchObject({
    code: "upstream_unavailable",
    message: expect.stringContaining('"no-such-command-anywhere" was not found'),
  });
});

test("in every mode, a server's tool is listed by its id rather than under a wrapper's name", async () => {
  const tools = [tool("call_read_tool"), tool("report_problem")];
  const { gateway } = await gatewayWith(tools, { prefix: false }, { tool_exposure_mode: "direct_flat" });
  const listed = await listTools(gateway, owner);
  expect(listed.map(({ name }) => name)).toEqual(["up__call_read_tool", "report_problem"]);
});
