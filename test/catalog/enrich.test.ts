import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { readQuestions } from "../../src/catalog/enrich.js";
import { CLI, owner, sandbox, tool } from "../support/sandbox.js";

/** Stands in for a paid chat service. `answer` gets the tool that it is asked about, and gives text or a status. */
async function chatService(answer) {
  const asked = [];
  const server = createServer(async (request, response) => {
    const about = JSON.parse((await json(request)).messages[1].content);
    asked.push({ name: about.name, path: request.url, authorization: request.headers.authorization });
    const content = answer(about);
    if (typeof content === "number")
      return response.writeHead(content).end('{"error":{"message":"bad key sk-chat-secret"}}');
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content } }] }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    asked,
    chat: { url: `http://127.0.0.1:${server.address().port}/v1`, model: "small", api_key: "sk-chat-secret" },
  };
}

const questionsOf = (gateway, id) => gateway.catalog.view(owner).get(id)?.questions;

test("enrich makes a tool findable by a user's words, also in a gateway that is already running", async () => {
  const { chat, asked } = await chatService(({ name }) =>
    name === "op_17" ? "1. Give the customer their money back" : "Wake me at six",
  );
  const box = sandbox();
  const running = await box.open({
    chat,
    mcpServers: { up: box.fixture("up", { tools: [tool("op_17"), tool("op_18")] }).entry },
  });
  const hits = async () =>
    (await running.find(owner, { query: "money back", limit: 5 })).hits.map((hit) => hit.tool.id);
  expect(await hits()).toEqual([]);

  const { stdout } = await promisify(execFile)(process.execPath, [CLI, "enrich", "--json"], { env: box.env });
  expect(JSON.parse(stdout).written.sort()).toEqual(["up__op_17", "up__op_18"]);
  expect(asked[0]).toMatchObject({ path: "/v1/chat/completions", authorization: "Bearer sk-chat-secret" });
  await expect.poll(hits).toEqual(["up__op_17"]);
});

test("only a new or changed definition is asked about again, and a changed one loses its old questions", async () => {
  const { chat, asked } = await chatService(({ description }) => `About ${description}`);
  const box = sandbox();
  const up = box.fixture("up", {
    tools: [tool("a", { description: "one" }), tool("b", { description: "two" })],
    quiet: true,
  });
  const gateway = await box.open({
    chat,
    mcpServers: { up: { ...up.entry, tool_overrides: { a: { questions: ["Mine"] } } } },
  });
  await gateway.catalog.enrich({});
  up.rewrite({ tools: [tool("a", { description: "one" }), tool("b", { description: "three" })] });
  await gateway.sync();
  expect(questionsOf(gateway, "up__b")).toEqual([]);
  expect(await gateway.catalog.enrich({})).toEqual({ written: ["up__b"], unanswered: [], alreadyDone: 1 });
  expect([questionsOf(gateway, "up__a"), questionsOf(gateway, "up__b")]).toEqual([
    ["Mine", "About one"],
    ["About three"],
  ]);
  expect(asked).toHaveLength(3);
});

test("a refusal stops the run, and is told without the key", async () => {
  const { chat, asked } = await chatService(() => 401);
  const box = sandbox();
  const tools = Array.from({ length: 30 }, (_, n) => tool(`op_${n}`));
  const gateway = await box.open({ chat, mcpServers: { up: box.fixture("up", { tools }).entry } });
  await expect(gateway.catalog.enrich({})).rejects.toMatchObject({
    code: "model_unavailable",
    message: expect.stringContaining("401 bad key [redacted]"),
  });
  expect(asked.length).toBeLessThan(10);
});

test("without a chat model, enrich says how to name one", async () => {
  const gateway = await sandbox().open({ mcpServers: {} });
  await expect(gateway.catalog.enrich({})).rejects.toMatchObject({
    code: "config_invalid",
    hint: expect.stringContaining('"chat"'),
  });
});

test.each([
  "Who is on call?\r\nPage someone",
  'Here are the requests:\n\n1. "Who is on call?"\n2) Page someone\n',
  '```json\n["Who is on call?", "Page someone"]\n```',
  '[\n  "Who is on call?",\n  "Page someone"\n]',
  "<think>\nThe user wants requests\n</think>\n- Who is on call?\n- Page someone",
])("questions are read from %j", (answer) => {
  expect(readQuestions(answer)).toEqual(["Who is on call?", "Page someone"]);
});
