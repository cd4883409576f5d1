import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../src/store/sqlite/connect.js";
import { run, runJson } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { ON_POSTGRES, owner, sandbox } from "../support/sandbox.js";
import { TOOLS } from "./rig.js";

async function served(config = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools: TOOLS });
  const { gateway, url, post } = await serve(box, { mcpServers: { up: up.entry }, ...config });
  const api = (method, path, options = {}) => send(`${url}/api/v1/approvals${path}`, { method, ...options });
  const remove = (id, rest = {}) => post("execute/up__delete_note", { parameters: { id }, ...rest });
  const requested = async (id) => (await remove(id)).json.details.approval_id;
  return { box, up, gateway, api, remove, requested };
}

test.skipIf(ON_POSTGRES)("an admin lists, denies, approves and revokes over REST", async () => {
  const { box, up, gateway, api, remove, requested } = await served({ quota: { calls: 2, per: "month" } });
  expect((await remove(1, { dry_run: true })).json).toMatchObject({ dry_run: { needs_approval: true } });
  const id = await requested(1);
  expect((await api("GET", "")).json.approvals).toMatchObject([{ approval_id: id, arguments: { id: 1 } }]);

  const { secret } = await gateway.identity.create(owner, { name: "ci" });
  const headers = { authorization: `Bearer ${secret}` };
  for (const route of [
    "GET ",
    `GET /${id}`,
    "GET /standing",
    `POST /${id}/approve`,
    `POST /${id}/deny`,
    `DELETE /standing/${id}`,
  ]) {
    expect((await api(...route.split(" "), { headers })).json.code, route).toBe("forbidden");
  }

  expect((await api("POST", `/${id}/deny`)).json.state).toBe("denied");
  expect((await remove(1)).json.code).toBe("approval_declined");
  expect((await api("POST", `/${id}/approve`)).status).toBe(409);
  const next = await requested(5);
  expect((await api("POST", `/${next}/approve`)).json.state).toBe("approved");
  expect((await remove(5)).status).toBe(200);
  expect((await api("POST", `/${next}/approve`)).status).toBe(404);

  await api("POST", `/${await requested(2)}/approve`, { body: { always: true } });
  expect((await remove(3)).status).toBe(200);
  const [standing] = (await api("GET", "/standing")).json.standing;
  expect((await api("DELETE", `/standing/${standing.approval_id}`)).json.tool_id).toBe("up__delete_note");
  expect((await api("GET", "/standing")).json.standing).toEqual([]);

  const { status, headers: given, json } = await remove(4);
  expect([status, given["retry-after"]]).toEqual([429, String(json.details.retry_after_seconds)]);
  expect(up.received("tools/call")).toHaveLength(2);

  await gateway.close();
  const db = connect(join(box.dataDir, "toolcaddy.db"));
  const events = await db.selectFrom("events").select("outcome").where("kind", "=", "approval").orderBy("id").execute();
  await db.destroy();
  expect(events.map(({ outcome }) => outcome)).toEqual(["denied", "approved", "approved", "revoked"]);
});

test("the command line approves for good, and shows a dry run", async () => {
  const { box, up, remove, requested } = await served();
  const [approved, dry] = await Promise.all([
    run(box, ["approve", await requested(1), "--always"]),
    runJson(box, ["call", "up__delete_note", '{"id": 9}', "--dry-run"]),
  ]);
  expect(approved.stdout).toContain("with any arguments");
  expect(dry.json.dry_run).toMatchObject({ safety: "destructive", arguments: { id: 9 } });
  expect((await remove(2)).status).toBe(200);
  expect(up.received("tools/call")).toHaveLength(1);
});
