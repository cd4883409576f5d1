import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, runJson } from "../support/commands.js";
import { sandbox, tool } from "../support/sandbox.js";

function withRealServers(config = {}) {
  const box = sandbox();
  const { files, memory } = box.referenceServers();
  box.writeConfig({ mcpServers: { files, memory }, ...config });
  return box;
}

function withFixture(tools, config = {}) {
  const box = sandbox();
  const server = box.fixture("app", { tools });
  box.writeConfig({ mcpServers: { app: server.entry }, ...config });
  return { box, server };
}

const ids = ({ json }) => json.tools.map(({ tool_id }) => tool_id);

test("a first find lists the servers and ranks by meaning, and its hit can be called", async () => {
  const box = withRealServers({ embeddings: {} });
  const found = await runJson(box, ["find", "make", "a", "new", "folder", "--limit", "3"]);
  expect(found.json).toMatchObject({ search_mode: "hybrid", pending_servers: [] });
  expect(ids(found)).toHaveLength(3);
  expect(ids(found)[0]).toBe("files__create_directory");

  const path = join(box.files, "notes.md");
  writeFileSync(path, "one\n\ttwo\n");
  const called = await run(box, ["call", "files__read_text_file", "-"], {
    input: `\ufeff${JSON.stringify({ path })}\r\n`,
  });
  expect(called).toMatchObject({ status: 0, stdout: "one\n\ttwo\n" });
});

test("find applies its filters, and names the domains when nothing matches", async () => {
  const box = withRealServers();
  const { json } = await runJson(box, ["find", "entities file", "--domain", "memory", "--safety", "write,destructive"]);
  expect(new Set(json.tools.map(({ server, safety }) => `${server} ${safety}`))).toEqual(
    new Set(["memory write", "memory destructive"]),
  );
  expect((await run(box, ["find", "file", "--domain", "nope"])).stdout).toContain("The domains are: files, memory.");
});

test("sync reports changes and the saving, and a failed server fails it without stopping the others", async () => {
  const box = sandbox();
  const { files } = box.referenceServers();
  const gone = box.fixture("gone", { stderr: "no licence key", exitWith: 3 }).entry;
  box.writeConfig({ mcpServers: { files, gone } });
  const first = await run(box, ["sync"]);
  expect(first.status).toBe(1);
  expect(first.stdout).toMatch(/files +ready +(\d+) +\1 added/);
  expect(first.stdout).toContain("no licence key");
  expect(first.stdout).toMatch(/% fewer\)\.\n$/);

  box.writeConfig({ mcpServers: { files, gone: { ...gone, disabled: true } } });
  const { status, json } = await runJson(box, ["sync"]);
  expect(status).toBe(0);
  expect(json.servers).toMatchObject([{ name: "files", added: [] }, { state: "disabled" }]);
  expect(json.tokens.gateway).toBeLessThan(json.tokens.direct);
});

test("with the model out of reach, sync and find succeed and say that search is by keyword", async () => {
  const box = sandbox();
  const server = box.fixture("app", { tools: [tool("send_mail")] });
  box.writeConfig({ mcpServers: { app: server.entry }, embeddings: { provider: "local", folder: box.files } });
  expect(await run(box, ["sync"])).toMatchObject({ status: 0, stdout: expect.stringContaining("by keyword only") });
  const found = await runJson(box, ["find", "send mail"]);
  expect(found).toMatchObject({
    status: 0,
    json: { search_mode: "keyword" },
    stderr: expect.stringContaining("keyword"),
  });
  expect(ids(found)).toEqual(["app__send_mail"]);
});

test("status never launches a server, and nor do find and tools once it is listed", async () => {
  const { box, server } = withFixture([tool("send_mail")]);
  expect((await runJson(box, ["status"])).json.servers).toMatchObject([{ name: "app", state: "pending" }]);
  expect(server.launches()).toEqual([]);
  await run(box, ["sync"]);
  const launches = server.launches().length;
  expect((await run(box, ["status"])).stdout).toMatch(/app +ready +1 +stdio/);
  expect(ids(await runJson(box, ["tools"]))).toEqual(["app__send_mail"]);
  expect(ids(await runJson(box, ["find", "mail"]))).toEqual(["app__send_mail"]);
  expect(server.launches()).toHaveLength(launches);
});

test("tools hides what can't be used until --all, and shows one tool with its schema", async () => {
  const inputSchema = { type: "object", properties: { folder: { type: "string" } } };
  const { box } = withFixture([tool("list_mail", { inputSchema }), tool("delete_mail")], {
    policy: { destructive: "deny" },
  });
  expect(ids(await runJson(box, ["tools"]))).toEqual(["app__list_mail"]);
  expect((await run(box, ["tools", "--all"])).stdout).toMatch(/app__delete_mail +The config's policy denies/);
  expect((await run(box, ["tools", "app__list_mail"])).stdout).toContain(JSON.stringify(inputSchema, null, 2));
  expect(await run(box, ["tools", "app__list_mial"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("app__list_mail"),
  });
});

test("call prints a tool's error with status 1, and describes binary content", async () => {
  const { box } = withFixture([tool("act")]);
  const content = [
    { type: "text", text: "It went wrong." },
    { type: "image", mimeType: "image/png", data: Buffer.alloc(1200).toString("base64") },
  ];
  const args = ["call", "app__act", JSON.stringify({ result: { content, isError: true } })];
  expect(await run(box, args)).toMatchObject({
    status: 1,
    stdout: "It went wrong.\n[image, image/png, 1,200 bytes; --json gives the data]\n",
  });
  expect(await runJson(box, args)).toMatchObject({ status: 1, json: { content, isError: true } });
});

test("call keeps every digit of a number, and points at the schema when arguments don't fit", async () => {
  const { box } = withFixture([tool("act", { inputSchema: { type: "object", required: ["id"] } })]);
  expect((await run(box, ["call", "app__act", '{"id": 9007199254740993}'])).stdout).toContain('"id":9007199254740993');
  const refused = await run(box, ["call", "app__act"]);
  expect(refused.status).toBe(1);
  expect(refused.stderr).toContain("toolcaddy tools app__act");
});

test("approve lists a refused call, and lets it through once", async () => {
  const { box } = withFixture([tool("delete_mail")], { policy: "strict" });
  const call = () => runJson(box, ["call", "app__delete_mail", '{"id": 7}']);
  const { approval_id } = (await call()).json.error.details;
  expect((await runJson(box, ["approve"])).json.approvals).toMatchObject([{ approval_id, arguments: { id: 7 } }]);
  expect((await run(box, ["approve", approval_id])).status).toBe(0);
  expect((await call()).status).toBe(0);
  expect((await call()).json.error.code).toBe("approval_required");
  expect(await runJson(box, ["approve", "nope"])).toMatchObject({ status: 1, json: { error: { code: "not_found" } } });
});
