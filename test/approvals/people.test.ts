import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { caller, gatewayWith } from "../calls/rig.js";
import { calling, rig as delegating } from "../delegate/rig.js";
import { AUDIENCE, startIssuer } from "../identity/issuer.js";
import { errorCodeOf } from "../support/clients.js";
import { serve, TOKEN } from "../support/http.js";
import { owner, sandbox, tool } from "../support/sandbox.js";
import { accept, errorOf, member, remove, TOOLS, user } from "./rig.js";

const MARKED = tool("get_secret", { _meta: { "anthropic/requiresUserInteraction": true } });
const SECRET = { name: "up__get_secret", arguments: {} };

test.each([
  ["legacy", {}],
  ["modern", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
])("in the %s era, only a person's credential confirms its own call", async (_, era) => {
  const [box, issuer] = [sandbox(), await startIssuer()];
  const up = box.fixture("up", { tools: TOOLS });
  const oidc = { issuer: issuer.url, audience: AUDIENCE, default_profile: "staff" };
  const { gateway, url } = await serve(box, { mcpServers: { up: up.entry }, profiles: { staff: {} }, oidc });

  async function deleteWith(token, id) {
    const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: { form: {} } }, ...era });
    client.setRequestHandler("elicitation/create", () => accept());
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
    onTestFinished(() => client.close());
    return errorOf(await client.callTool({ name: "call_destructive_tool", arguments: remove(id) }));
  }

  const { secret } = await gateway.identity.create(owner, { name: "ci" });
  const waiting = await deleteWith(secret, 1);
  expect([waiting.code, (await deleteWith(await issuer.token(), 2)).code]).toEqual(Array(2).fill("approval_required"));
  await deleteWith(await issuer.sign({ sub: "ada", client_id: "editor" }), 3);
  await deleteWith(TOKEN, 4);
  await gateway.approvals.approve(owner, waiting.approval_id);
  await deleteWith(secret, 1);
  expect(up.received("tools/call").map(({ params }) => params.arguments.id)).toEqual([3, 4, 1]);
  const { events } = await gateway.auditLog.list(owner, { kind: ["approval"] });
  expect(events.map(({ outcome }) => outcome)).toEqual(["approved", "self_confirmed", "self_confirmed"]);
});

test("a token's sub-agent waits for an admin too", async () => {
  const { model, gateway, ran } = await delegating();
  model.will(calling(["notes__delete_note", '{"id":1}']));
  const { peer, asked } = user(accept());
  const { error } = await gateway.delegation.run(member, { domain: "notes", task: "Tidy" }, { peer });
  expect([error.code, asked, ran()]).toEqual(["approval_required", [], []]);
});

test("a tool that requires interaction is confirmed every time that the client can't have asked", async () => {
  const { gateway, call, sent } = await gatewayWith([MARKED], { policy: { read: "allow" } });
  const { peer, asked } = user(accept("always"));
  await call("call_read_tool", SECRET, { peer });
  await call("call_read_tool", { calls: [SECRET] }, { peer });
  await call(SECRET.name, {}, { peer });
  expect(asked.map(({ requestedSchema }) => requestedSchema.properties)).toEqual([{}, {}, {}]);

  const { approval_id } = errorOf(await call("call_read_tool", SECRET));
  const always = gateway.approvals.approve(caller, approval_id, { always: true });
  await expect(always).rejects.toMatchObject({ code: "request_invalid" });
  await gateway.approvals.approve(caller, approval_id);
  await gateway.call(caller, SECRET);
  await expect(gateway.call(caller, SECRET)).rejects.toMatchObject({ code: "approval_required" });
  expect([sent().length, await gateway.approvals.standing(caller)]).toEqual([4, []]);
});

test.each([{ tool_exposure_mode: "direct_flat" }, { core_tools: [SECRET.name] }])(
  "with %j the client has the mark, and its user is not asked twice",
  async (config) => {
    const { call } = await gatewayWith([MARKED], config);
    const { peer, asked } = user(accept());
    expect([errorCodeOf(await call(SECRET.name, {}, { peer })), asked]).toEqual([undefined, []]);
  },
);
