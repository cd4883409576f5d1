import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { errorCodeOf, textOf } from "../support/clients.js";
import { referenceServer, tool } from "../support/sandbox.js";
import { caller, gatewayWith, text } from "./rig.js";

const counted = { inputSchema: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] } };
const TOOLS = [tool("get_note"), tool("create_note", counted), tool("delete_note")];
const get = (args = {}) => ({ name: "up__get_note", arguments: args });
const outcomesOf = (result) => result._meta["toolcaddy/calls"].map(({ outcome }) => outcome);

async function eventsOf({ gateway, box }) {
  await gateway.close();
  const db = new Database(join(box.dataDir, "toolcaddy.db"));
  const rows = db.prepare("select * from events where kind in ('call', 'refusal')").all();
  db.close();
  return new Map(rows.map((row) => [row.id, { ...row, detail: JSON.parse(row.detail) }]));
}

test("calls run in order until a tool's own error, and each has its outcome, id and event", async () => {
  const rig = await gatewayWith(TOOLS);
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };
  const calls = [
    get({ sleepMs: 50, result: { content: [text("one"), image], structuredContent: { content: "one" } } }),
    get({ result: { content: [], structuredContent: { n: 2 } } }),
    get({
      path: "/private/diary",
      rawResult: JSON.stringify({ content: [text("No such file: /private/diary")], isError: true }),
    }),
    get(),
  ];
  const result = await rig.call("call_read_tool", { calls });
  const ids = result._meta["toolcaddy/calls"].map(({ call_id }) => call_id);
  expect(rig.sent()).toEqual(calls.slice(0, 3).map((call) => call.arguments));
  expect(result.isError).toBe(true);
  expect(result.content).toEqual([
    text("2 of 4 calls succeeded. Call 3 failed, and the later ones were not run."),
    ...[text("Call 1, up__get_note: ok"), text("one"), image],
    ...[text("Call 2, up__get_note: ok"), text('{"n":2}')],
    ...[text(`Call 3, up__get_note: failed (call id: ${ids[2]})`), text("No such file: /private/diary")],
    text("Call 4, up__get_note: not run"),
  ]);
  const events = await eventsOf(rig);
  expect(ids.map((id) => events.get(id))).toMatchObject([
    { kind: "call", outcome: "ok" },
    { kind: "call", outcome: "ok" },
    { kind: "call", outcome: "tool_error", detail: { message: "No such file: [redacted]" } },
    { kind: "refusal", outcome: "cancelled", detail: { message: expect.stringContaining("call 3") } },
  ]);
});

test("every problem is named by position, and nothing runs", async () => {
  const rig = await gatewayWith(TOOLS);
  const bad = { name: "up__create_note", arguments: { n: "my secret" } };
  const result = await rig.call("call_tool", {
    calls: [get(), { name: "up__get_notes" }, { name: "up__delete_note" }, bad, bad, 7],
  });
  expect(outcomesOf(result).join(" ")).toBe(
    "not_run tool_unknown wrong_wrapper arguments_invalid arguments_invalid request_invalid",
  );
  expect(textOf(result)).toContain("Call 3, up__delete_note: wrong_wrapper");
  expect(textOf(result).match(/inputSchema/g)).toHaveLength(1);
  expect(rig.sent()).toEqual([]);
  const events = await eventsOf(rig);
  expect(events.get(result._meta["toolcaddy/calls"][2].call_id).detail.hint).toContain("call_destructive_tool");
  const { arguments: kept, ...why } = events.get(result._meta["toolcaddy/calls"][3].call_id).detail;
  expect(kept).toEqual(bad.arguments);
  expect(JSON.stringify(why)).not.toContain("my secret");
});

test("one approval shows every call, and lets the identical list through once", async () => {
  const { gateway, call, sent } = await gatewayWith(TOOLS, { policy: "strict" });
  const calls = [
    get(),
    { name: "up__delete_note", arguments: { n: 1 } },
    { name: "up__create_note", arguments: { n: 2 } },
  ];
  const refusal = await call("call_destructive_tool", { calls });
  expect(textOf(refusal)).toMatch(/^approval_required.*1\. up__get_note.*2\. up__delete_note.*3\. up__create_note/);
  const { approvals: pending } = await gateway.approvals.pending(caller);
  expect(pending).toMatchObject([{ safety: "destructive", arguments: { calls } }]);
  await gateway.approvals.approve(caller, pending[0].id);
  for (const other of [calls.toReversed(), [calls[1]]]) {
    expect(errorCodeOf(await call("call_destructive_tool", { calls: other }))).toBe("approval_required");
  }
  expect(sent()).toEqual([]);
  expect(outcomesOf(await call("call_destructive_tool", { calls }))).toEqual(["ok", "ok", "ok"]);
  expect(errorCodeOf(await call("call_destructive_tool", { calls }))).toBe("approval_required");
});

test("a list may be text, and is refused when it is too long, empty or ambiguous", async () => {
  const { call, sent } = await gatewayWith(TOOLS);
  for (const args of [{ calls: Array(51).fill(get()) }, { calls: [] }, { calls: "[{" }, { ...get(), calls: [get()] }]) {
    expect(textOf(await call("call_tool", args))).toMatch(/^request_invalid: .*"calls".*call id: /s);
  }
  expect(sent()).toEqual([]);
  expect(outcomesOf(await call("call_tool", { name: null, calls: JSON.stringify([get()]) }))).toEqual(["ok"]);
  await call("call_tool", { ...get({ a: 1 }), calls: [] });
  expect(sent()).toEqual([{}, { a: 1 }]);
});

test("cancelling a list sends no later call", async () => {
  const { call, sent } = await gatewayWith(TOOLS);
  const stop = new AbortController();
  const pending = call("call_tool", { calls: [get({ sleepMs: 5000 }), get()] }, { signal: stop.signal });
  await expect.poll(sent).toHaveLength(1);
  stop.abort();
  expect(outcomesOf(await pending)).toEqual(["cancelled", "not_run"]);
});

test("progress keeps rising across calls", async () => {
  const { call } = await gatewayWith([], {}, referenceServer("everything"));
  const slow = { name: "up__trigger-long-running-operation", arguments: { duration: 0.2, steps: 4 } };
  const seen = [];
  await call("call_destructive_tool", { calls: [slow, slow] }, { onProgress: ({ progress }) => seen.push(progress) });
  expect(seen.slice(0, 7)).toEqual([0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75]);
});
