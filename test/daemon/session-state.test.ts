import { expect, test } from "vitest";
import { SessionState } from "../../src/daemon/session-state.js";

const line = (message) => Buffer.from(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const messages = (text) => text.split("\n").slice(0, -1).map(JSON.parse);

test("a late yes to a dead process's question is not taken for the answer to a new one", () => {
  const session = new SessionState();
  const question = line({ id: 0, method: "elicitation/create" });
  session.fromGateway(question);
  expect(messages(session.lose())).toMatchObject([{ method: "notifications/cancelled", params: { requestId: 0 } }]);

  const { id } = JSON.parse(session.fromGateway(question));
  expect(session.fromClient(line({ id: 0, result: { action: "accept" } }))).toBeUndefined();
  const answer = session.fromClient(line({ id, result: { action: "decline" } }));
  expect(JSON.parse(answer)).toMatchObject({ id: 0, result: { action: "decline" } });
});

test("only unanswered requests fail, under their exact ids, and an opening one is sent again", async () => {
  const session = new SessionState();
  session.fromClient(line({ id: "hello", method: "initialize" }));
  for (const id of [1, 2]) session.fromClient(line({ id, method: "tools/call" }));
  session.fromClient(Buffer.from('{"id":9007199254740993,"method":"prompts/get"}\n'));
  session.fromGateway(line({ id: 1, result: {} }));
  session.fromClient(line({ method: "notifications/cancelled", params: { requestId: 2 } }));
  expect(session.lose().match(/"id":\w+/g)).toEqual(['"id":9007199254740993']);

  const sent = [];
  await session.restore((text) => sent.push(JSON.parse(text)));
  expect(sent).toMatchObject([{ id: "hello", method: "initialize" }]);
});

test("a long call is known by its own id, wherever its client puts that", () => {
  const session = new SessionState();
  const [jsonrpc, method, params] = ["2.0", "tools/call", { arguments: { text: "x".repeat(1000), id: 9 } }];
  const calls = [
    { method, params, jsonrpc, id: 1 },
    { jsonrpc, id: "two", method, params },
    { jsonrpc, method, id: 3, params },
  ];
  for (const call of calls) session.fromClient(Buffer.from(`${JSON.stringify(call)}\n`));
  expect(messages(session.lose()).map(({ id }) => id)).toEqual([1, "two", 3]);
});

test("a legacy session is restored with its latest settings, and the client sees none of their answers", async () => {
  const session = new SessionState();
  const requests = [
    ["initialize", { capabilities: { roots: {} } }],
    ["logging/setLevel", { level: "debug" }],
    ["logging/setLevel", { level: "error" }],
    ["resources/subscribe", { uri: "a" }],
    ["resources/subscribe", { uri: "b" }],
    ["resources/unsubscribe", { uri: "a" }],
    ["tools/list", { cursor: "2" }],
  ];
  for (const [id, [method, params]] of requests.entries()) {
    session.fromClient(line({ id, method, params }));
    session.fromGateway(line({ id, result: {} }));
  }
  expect(session.lose()).toBe("");

  const sent = [];
  const notices = await session.restore((text) => {
    const { id, method, params } = JSON.parse(text);
    sent.push([method, params]);
    if (id) expect(session.fromGateway(line({ id, result: {} }))).toBeUndefined();
  });
  const initialized = ["notifications/initialized", undefined];
  expect(sent).toEqual([requests[0], initialized, requests[2], requests[4], ["tools/list", undefined]]);
  expect(messages(notices)).toMatchObject([{ method: "notifications/tools/list_changed" }]);
});

test("a long result settles its own request, wherever its id stands and whatever ids it holds", () => {
  const session = new SessionState();
  const asLine = (message) => Buffer.from(`${JSON.stringify(message)}\n`);
  for (const id of [1, "b", 3, 4]) session.fromClient(asLine({ jsonrpc: "2.0", id, method: "tools/call" }));
  const result = { text: "x".repeat(1000), id: 4 };
  session.fromGateway(asLine({ result, jsonrpc: "2.0", id: 1 }));
  session.fromGateway(asLine({ jsonrpc: "2.0", id: "b", result }));
  session.fromGateway(asLine({ id: 3, result }));
  expect(JSON.parse(session.lose()).id).toBe(4);
});
