import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { serve } from "../support/http.js";
import { fromRoot, sandbox } from "../support/sandbox.js";
import { accept, remove, TOOLS } from "./rig.js";

const capabilities = { elicitation: { form: {} } };

test.each([
  { sdk: "1.x", over: "stdio" },
  { sdk: "1.x", over: "http" },
  { sdk: "2.x modern", over: "stdio" },
  { sdk: "2.x modern", over: "http" },
])("$sdk over $over: the user declines, allows once, and allows always", async ({ sdk, over }) => {
  const box = sandbox();
  const up = box.fixture("up", { tools: TOOLS });
  const config = { mcpServers: { up: up.entry }, policy: "strict" };
  box.writeConfig(config);
  const url = over === "http" ? (await serve(box, config)).url : undefined;
  const { client, call } = await connectClient(box, { sdk, over, capabilities, url });
  const answers = [{ action: "decline" }, accept("once"), accept("always")];
  const asked = [];
  client.setRequestHandler(sdk === "1.x" ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
    asked.push(params.message);
    return answers.shift();
  });

  expect(errorCodeOf(await call("call_destructive_tool", remove(1)))).toBe("approval_declined");
  await call("call_destructive_tool", { calls: [remove(2), remove("3")] });
  await call("up__delete_note", { id: 4 });
  await call("call_destructive_tool", remove(5));
  expect(up.received("tools/call").map(({ params }) => params.arguments.id)).toEqual([2, 3, 4, 5]);
  expect(asked).toHaveLength(3);
  expect(asked[1]).toMatch(/Call 1: up__delete_note \(destructive\).*"id": 2.*Call 2: .*"id": 3/s);
});

test("only an answer to the gateway's own question approves, and no server sees it", async () => {
  const box = sandbox();
  const up = { command: process.execPath, args: [fromRoot("test/approvals/asking-server.mjs")] };
  const { url } = await serve(box, { mcpServers: { up } });
  const { client } = await connectClient(box, { sdk: "2.x modern", over: "http", capabilities, url });
  const send = (rest = {}) =>
    client.request({ method: "tools/call", params: { name: "up__delete_all", ...rest } }, { allowInputRequired: true });

  const other = await send();
  const [ours] = Object.keys(other.inputRequests);
  const first = await send({ inputResponses: { [ours]: accept() } });
  expect(Object.keys(first.inputRequests)).toEqual([ours]);
  const misplaced = await send({ requestState: other.requestState, inputResponses: { question: accept() } });
  expect(errorCodeOf(misplaced)).toBe("approval_required");

  // Its server would take a forwarded "question" for its own answer.
  const early = { [ours]: accept(), question: accept() };
  const theirs = await send({ requestState: first.requestState, inputResponses: early });
  expect(theirs.inputRequests.question.params.message).toBe("Colour?");
  expect(textOf(await send({ requestState: theirs.requestState, inputResponses: early }))).toBe('[[],["question"]]');
  await expect(send({ requestState: first.requestState, inputResponses: early })).rejects.toMatchObject({
    code: -32602,
  });
});
