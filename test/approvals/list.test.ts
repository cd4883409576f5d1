import { expect, test } from "vitest";
import { run, runJson } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { sandbox } from "../support/sandbox.js";
import { TOOLS } from "./rig.js";

async function rig() {
  const box = sandbox();
  const up = box.fixture("up", { tools: TOOLS });
  const { url, post } = await serve(box, { mcpServers: { up: up.entry } });
  const get = (path) => send(`${url}/api/v1/approvals${path}`);
  const remove = async (parameters) => (await post("execute/up__delete_note", { parameters })).json;
  return { box, up, get, remove };
}

test("pages keep the order of first requests, whatever is retried", async () => {
  const { box, get, remove } = await rig();
  for (const id of [1, 2, 3, 4, 2, 1]) await remove({ id });
  const idsIn = ({ approvals }) => approvals.map((approval) => approval.arguments.id);
  const first = (await get("?limit=2")).json;
  await remove({ id: 1 });
  const second = (await get(`?limit=2&cursor=${first.next_cursor}`)).json;
  expect([idsIn(first), idsIn(second), second.next_cursor]).toEqual([[1, 2], [3, 4], null]);
  expect(idsIn((await runJson(box, ["approve", "--cursor", first.next_cursor])).json)).toEqual([3, 4]);
  for (const query of ["?cursor=next", "?limit=0"]) expect((await get(query)).json.code).toBe("request_invalid");
});

test("large arguments are listed as a preview, and can be read whole before they are approved", async () => {
  const { box, up, get, remove } = await rig();
  const parameters = { padding: `${"x".repeat(100_000)}end`, path: "/\u202e" };
  const id = (await remove(parameters)).details.approval_id;
  const [listed] = (await get("")).json.approvals;
  expect(listed).not.toHaveProperty("arguments");
  expect(listed.arguments_bytes).toBe(Buffer.byteLength(JSON.stringify(parameters)));
  expect((await get(`/${id}`)).json.arguments).toEqual(parameters);

  const [list, shown] = await Promise.all([run(box, ["approve"]), run(box, ["approve", id, "--show"])]);
  expect(list.stdout).toMatch(/NOT SHOWN.*--show.*99703 more characters not shown.*"path":"\/\\u202e"/s);
  expect(shown.stdout).toContain(parameters.padding);
  expect((await remove(parameters)).code).toBe("approval_required");
  await run(box, ["approve", id]);
  await remove(parameters);
  expect(up.received("tools/call")[0].params.arguments).toEqual(parameters);
});

test("past 64 MB of waiting arguments a caller's next large call is refused, and nothing is dropped", async () => {
  const { get, remove } = await rig();
  const padding = "x".repeat(23_000_000);
  const codes = [];
  for (const id of [1, 2, 3]) codes.push((await remove({ id, padding })).code);
  codes.push((await remove({ id: 4 })).code);
  expect(codes).toEqual(["approval_required", "approval_required", "quota_exceeded", "approval_required"]);
  const { json } = await get("");
  expect(json.approvals).toHaveLength(3);
  expect(JSON.stringify(json).length).toBeLessThan(5000);
});
