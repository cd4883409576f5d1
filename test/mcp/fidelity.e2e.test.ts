import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { CLIENTS, connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { startHttpGateway, startTalking, talkingServer } from "../support/processes.js";
import { isAlive, referenceServer, sandbox, tool } from "../support/sandbox.js";

const ANSWERS = {
  "elicitation/create": { action: "accept", content: { colour: "teal" } },
  "sampling/createMessage": { role: "assistant", model: "m", content: { type: "text", text: "Hello" } },
  "roots/list": { roots: [{ uri: "file:///project" }] },
};
const capabilities = { elicitation: {}, sampling: {}, roots: { listChanged: true } };
const SERVERS = ["old", "new", "web"];

function heard(client, method) {
  const all = [];
  client.setNotificationHandler(method, ({ params }) => void all.push(params));
  return all;
}

describe.each(CLIENTS.filter(({ sdk }) => sdk !== "1.x"))("a $sdk client over $over", (kind) => {
  test("loses nothing to a legacy server, a modern one, or a modern one on HTTP", async () => {
    const box = sandbox();
    const web = { url: (await startTalking("web")).url };
    box.writeConfig({ mcpServers: { old: talkingServer("legacy", "old"), new: talkingServer("modern", "new"), web } });
    const { client, call, find } = await connectClient(box, { ...kind, capabilities });
    const modern = kind.sdk === "2.x modern";
    for (const [method, answer] of Object.entries(ANSWERS)) client.setRequestHandler(method, () => answer);
    const [logs, updates, promptNotices] = ["message", "resources/updated", "prompts/list_changed"].map((name) =>
      heard(client, `notifications/${name}`),
    );

    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(
      SERVERS.map((server) => `${server}__greet`),
    );
    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    expect(uris).toEqual(SERVERS.flatMap((server) => [`toolcaddy://${server}/memo://shared`, `memo://${server}`]));
    const { resourceTemplates } = await client.listResourceTemplates();
    if (modern)
      await client.listen({
        promptsListChanged: true,
        resourceSubscriptions: SERVERS.map((server) => `memo://${server}`),
      });
    else await client.setLoggingLevel("warning");

    for (const [at, server] of SERVERS.entries()) {
      const use = (name, args = {}, options = undefined) =>
        call("call_tool", { name: `${server}__${name}`, arguments: args }, options);
      const answers = [];
      for (const kind of ["elicit", "sample", "roots"]) answers.push(JSON.parse(textOf(await use("ask", { kind }))));
      expect(answers).toEqual(Object.values(ANSWERS));

      const progress = [];
      const _meta = { trace: "t1", ...(modern && { "io.modelcontextprotocol/logLevel": "warning" }) };
      const result = await client.callTool(
        { name: `${server}__work`, arguments: { label: server }, _meta },
        { onprogress: (step) => progress.push(step) },
      );
      expect(result._meta.seen).toBe("t1");
      expect(progress).toEqual([1, 2].map((step) => ({ progress: step, message: server })));
      expect(logs.splice(0).map(({ data }) => data)).toEqual([`loud ${server}`]);

      const stop = new AbortController();
      await expect(
        use("work", { label: "long", steps: 10_000 }, { signal: stop.signal, onprogress: () => stop.abort() }),
      ).rejects.toThrow();
      await expect.poll(async () => Number(textOf(await use("cancelled")))).toBeGreaterThan(server === "web" ? 1 : 0);
      logs.length = 0;

      const read = async (uri) => (await client.readResource({ uri })).contents;
      const shared = `toolcaddy://${server}/memo://shared`;
      expect(await read(shared)).toEqual([{ uri: shared, text: `memo://shared at ${server}` }]);
      expect((await read((await use("link")).content[0].uri))[0].text).toBe(`memo://shared at ${server}`);
      const { uriTemplate } = resourceTemplates[at];
      expect((await read(uriTemplate.replace("{number}", "7")))[0].text).toBe(`memo://page/7 at ${server}`);
      expect(
        (await client.getPrompt({ name: `${server}__greet`, arguments: { who: "you" } })).messages[0].content.text,
      ).toBe(`${server} greets you`);
      const completed = async (ref) =>
        (await client.complete({ ref, argument: { name: "x", value: "" } })).completion.values;
      expect(await completed({ type: "ref/prompt", name: `${server}__greet` })).toEqual([`greet at ${server}`]);
      expect(await completed({ type: "ref/resource", uri: uriTemplate })).toEqual([
        `memo://page/{number} at ${server}`,
      ]);
      expect(JSON.stringify((await find({ query: "link", domain: server })).hints)).toContain(`Ask ${server} nicely.`);

      if (!modern) await client.subscribeResource({ uri: `memo://${server}` });
      promptNotices.length = 0;
      await use("change");
      await expect.poll(() => updates.map(({ uri }) => uri)).toContain(`memo://${server}`);
      await expect
        .poll(async () => (await client.listPrompts()).prompts.map(({ name }) => name))
        .toContain(`${server}__later`);
      await expect.poll(() => promptNotices.length).toBeGreaterThan(0);
    }
  }, 120_000);
});

test("listing prompts and resources launches no server", async () => {
  const box = sandbox();
  const up = box.fixture("up", {
    tools: [tool("a")],
    prompts: [{ name: "plan" }],
    resources: [{ name: "n", uri: "n://1" }],
  });
  const first = await box.open({ mcpServers: { up: { ...up.entry, prefix: false } } });
  await first.catalog.waitForListings();
  await first.close();
  const { client } = await connectClient(box, { sdk: "1.x" });
  expect((await client.listPrompts()).prompts).toEqual([{ name: "plan" }]);
  expect((await client.listResources()).resources).toEqual([{ name: "n", uri: "n://1" }]);
  expect(up.launches()).toHaveLength(1);
});

test("a server that reads its roots at start gets the stdio client's, and hears when they change", async () => {
  const box = sandbox();
  box.writeConfig({ mcpServers: { files: referenceServer("filesystem") } });
  const { client, call } = await connectClient(box, { capabilities });
  let root = box.files;
  client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  const allowed = async () => textOf(await call("files__list_allowed_directories"));
  expect(await allowed()).toContain(box.files);
  root = box.home;
  await client.sendRootsListChanged();
  await expect.poll(allowed).not.toContain(box.files);
});

test("clients that share a server get only their own progress, and never each other's questions", async () => {
  const box = sandbox();
  box.writeConfig({ mcpServers: { old: talkingServer("legacy", "old") } });
  const { url } = await startHttpGateway(box);
  const connect = () => connectClient(box, { over: "http", url, capabilities });
  const [one, two] = [await connect(), await connect()];
  const asked = [];
  for (const { client } of [one, two])
    client.setRequestHandler("elicitation/create", () => asked.push(client) && ANSWERS["elicitation/create"]);

  // Both clients number their requests alike, and so use the same progress token.
  async function progressOf({ call }, label) {
    const labels = [];
    await call("old__work", { label, steps: 3 }, { onprogress: ({ message }) => labels.push(message) });
    return labels;
  }
  expect(await Promise.all([progressOf(one, "a"), progressOf(two, "b")])).toEqual([
    ["a", "a", "a"],
    ["b", "b", "b"],
  ]);

  const stop = new AbortController();
  await new Promise((onprogress) =>
    two.call("old__work", { label: "long", steps: 10_000 }, { signal: stop.signal, onprogress }).catch(() => {}),
  );
  expect(textOf(await one.call("old__ask", { kind: "elicit" }))).toContain("per_caller");
  expect(asked).toEqual([]);
  stop.abort();
});

test("a parked call resumes only for the same request, once, and its timeout stands still meanwhile", async () => {
  const box = sandbox();
  box.writeConfig({ mcpServers: { old: { ...talkingServer("legacy", "old"), call_timeout_ms: 1000 } } });
  const { client } = await connectClient(box, { sdk: "2.x modern", capabilities });
  const send = (rest) =>
    client.request(
      { method: "tools/call", params: { name: "old__ask", arguments: { kind: "elicit" }, ...rest } },
      { allowInputRequired: true },
    );
  const { requestState, inputRequests } = await send();
  const inputResponses = { [Object.keys(inputRequests)[0]]: ANSWERS["elicitation/create"] };
  await new Promise((resolve) => setTimeout(resolve, 1200));

  await expect(send({ requestState, inputResponses, arguments: { kind: "sample" } })).rejects.toMatchObject({
    code: -32602,
  });
  const result = await send({ requestState, inputResponses });
  expect([errorCodeOf(result), textOf(result)]).toEqual([undefined, expect.stringContaining("teal")]);
  await expect(send({ requestState, inputResponses })).rejects.toMatchObject({ code: -32602 });
});

test("each HTTP session gets its own copy of a per-caller server, which ends with the session", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("pid")] });
  box.writeConfig({ mcpServers: { up: { ...up.entry, connection: "per_caller" } } });
  const { url } = await startHttpGateway(box);
  const connect = async () => {
    const session = await connectClient(box, { over: "http", url });
    return { ...session, pid: Number(textOf(await session.call("up__pid", { tellPid: true }))) };
  };
  const [one, two] = [await connect(), await connect()];
  await one.transport.terminateSession();
  await expect.poll(() => [isAlive(one.pid), isAlive(two.pid)]).toEqual([false, true]);
});

test("a subscription follows its server through a reload that replaces it", async () => {
  const box = sandbox();
  const withEnv = (env) => box.writeConfig({ mcpServers: { old: { ...talkingServer("legacy", "old"), env } } });
  withEnv({});
  const { client, call } = await connectClient(box);
  const updates = heard(client, "notifications/resources/updated");
  await client.subscribeResource({ uri: "memo://old" });
  await call("old__change");
  const promptCount = async () => (await client.listPrompts()).prompts.length;
  await expect.poll(promptCount).toBe(2);
  withEnv({ TOKEN: "rotated" });
  await expect.poll(promptCount).toBe(1);
  updates.length = 0;
  await expect.poll(async () => (await call("old__change")) && updates.length).toBeGreaterThan(0);
});
