import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLIENTS, connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { modernServer } from "../support/processes.js";
import { CLI, referenceServer, sandbox, tool } from "../support/sandbox.js";

let firstStore;

/** Vectors and token counts belong to no workspace, so later syncs take them from the first one's store. */
async function sync(box) {
  mkdirSync(box.dataDir);
  for (const [name, bytes] of firstStore ?? []) writeFileSync(join(box.dataDir, name), bytes);
  await promisify(execFile)(process.execPath, [CLI, "sync"], { env: box.env });
  firstStore ??= readdirSync(box.dataDir).map((name) => [name, readFileSync(join(box.dataDir, name))]);
}
const namesListed = async (client) => (await client.listTools()).tools.map(({ name }) => name);

describe.each(CLIENTS)("a $sdk client over $over", (kind) => {
  test("finds tools of the reference servers by meaning, and calls them", async () => {
    const box = sandbox();
    const core_tools = ["files__read_text_file"];
    box.writeConfig({
      mcpServers: box.referenceServers(),
      embeddings: {},
      core_tools,
      policy: { destructive: "allow" },
    });
    await sync(box);
    const { client, call, find } = await connectClient(box, kind);
    expect(await namesListed(client)).toEqual(
      expect.arrayContaining(["find_tools", "call_read_tool", "call_tool", "call_destructive_tool", ...core_tools]),
    );

    await expect.poll(async () => (await find({ query: "make a new folder" })).note).toBeUndefined();
    const [best] = (await find({ query: "make a new folder" })).tools;
    expect(best).toMatchObject({
      name: "files__create_directory",
      call_with: "call_tool",
      inputSchema: { required: ["path"] },
    });
    const folder = join(box.files, "notes");
    expect(errorCodeOf(await call("call_read_tool", { name: best.name, arguments: { path: folder } }))).toBe(
      "wrong_wrapper",
    );
    expect(existsSync(folder)).toBe(false);
    await call(best.call_with, { name: best.name, arguments: { path: folder } });

    const path = join(folder, "a.txt");
    await call("call_destructive_tool", { name: "files__write_file", arguments: { path, content: "hello" } });
    expect(readFileSync(path, "utf8")).toBe("hello");
    expect(textOf(await call("files__read_text_file", { path }))).toBe("hello");

    const entities = [{ name: "Q3 plan", entityType: "document", observations: ["due in May"] }];
    await call("call_tool", { name: "memory__create_entities", arguments: { entities } });
    expect((await call("memory__read_graph")).structuredContent.entities).toEqual(entities);

    const refusal = await call("call_read_tool", { name: "everything__get-sum", arguments: { a: "two" } });
    expect(refusal.isError).toBe(true);
    expect(textOf(refusal)).toMatch(/b is required; a must be number[\s\S]*inputSchema: \{[\s\S]*call id: \w+/);
    expect(textOf(await call("call_read_tool", { name: "everything__get_sum" }))).toContain("everything__get-sum");
  });

  test("sees every tool in flat mode, with hints, and hears when they change", async () => {
    const box = sandbox();
    const up = box.fixture("up", { tools: [tool("old", { description: "Does a thing." })] });
    const mcpServers = {
      up: { ...up.entry, hint: "Dates are ISO 8601." },
      modern: modernServer,
      everything: referenceServer("everything"),
    };
    box.writeConfig({ tool_exposure_mode: "direct_flat", mcpServers });
    const { client, call, onToolsChanged } = await connectClient(box, kind);
    const someOfEach = ["up__old", "modern__list_primes", "everything__echo"];
    await expect.poll(() => namesListed(client)).toEqual(expect.arrayContaining(someOfEach));
    const { tools } = await client.listTools();
    expect(tools[0]).toMatchObject({ name: "up__old", description: "Does a thing.\n\nDates are ISO 8601." });
    expect(tools.map(({ name }) => name)).not.toContain("find_tools");
    expect(
      (await call("everything__get-structured-content", { location: "Chicago" })).structuredContent,
    ).toHaveProperty("temperature");
    expect((await call("modern__list_primes")).structuredContent).toEqual(
      kind.sdk === "2.x modern" ? [2, 3, 5] : { result: [2, 3, 5] },
    );

    let notices = 0;
    await onToolsChanged(() => void notices++);
    await call("up__old");
    up.rewrite({ tools: [tool("new")] });
    await expect.poll(() => notices).toBeGreaterThan(0);
    expect(await namesListed(client)).toContain("up__new");
  });
});

test("with the model out of reach, search works by keyword and says so", async () => {
  const hub = createServer((_, response) => response.writeHead(503).end());
  await new Promise((resolve) => hub.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void hub.close().closeAllConnections());
  const box = sandbox();
  Object.assign(box.env, {
    TOOLCADDY_CACHE_DIR: join(box.home, "cache"),
    HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`,
  });
  box.writeConfig({ mcpServers: box.referenceServers(), embeddings: {} });
  const { find } = await connectClient(box);
  await expect
    .poll(() => find({ query: "move a file" }))
    .toMatchObject({
      tools: expect.arrayContaining([expect.objectContaining({ name: "files__move_file" })]),
      note: expect.stringMatching(/keyword/i),
    });
});

test("a change that leaves the discovery list as it was sends no notice", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("old")] });
  box.writeConfig({ mcpServers: { up: up.entry } });
  const { client, call, find, onToolsChanged } = await connectClient(box);
  let notices = 0;
  await onToolsChanged(() => void notices++);
  const before = await client.listTools();
  await call("up__old");
  up.rewrite({ tools: [tool("new")] });
  await expect.poll(async () => (await find({ domain: "up" })).tools[0].name).toBe("up__new");
  await call("up__new", { sleepMs: 200 });
  expect(await client.listTools()).toEqual(before);
  expect(notices).toBe(0);
});
