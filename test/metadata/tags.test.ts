import { expect, test } from "vitest";
import { run } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { owner, sandbox, tool } from "../support/sandbox.js";

const TAGGED = {
  get_log: ["dev/git", "Dev/git/history"],
  get_build: ["dev/ci", "ops"],
  get_phone: ["devices"],
  get_wage: ["money/payroll"],
};
const documents = Object.entries(TAGGED).map(([name, tags]) => tool(name, { server: "crm", description: name, tags }));
const leaf = (tag) => ({ tag, count: 1, direct: 1, children: [] });

async function start(config = {}, box = sandbox()) {
  const { gateway, url } = await serve(box, config);
  await gateway.registry.create(owner, documents);
  const ask = (method, path, body = undefined, headers = {}) =>
    send(`${url}/api/v1/tags${path}`, { method, body, headers });
  const tagsNow = () => Object.fromEntries(gateway.catalog.inventory().map(({ name, tags }) => [name, tags]));
  return { gateway, ask, tagsNow };
}

test("tags are listed as a tree of what the caller may see, and only an admin changes them", async () => {
  const { gateway, ask } = await start();
  const git = { ...leaf("dev/git"), children: [leaf("dev/git/history")] };
  const dev = { tag: "dev", count: 2, direct: 0, children: [leaf("dev/ci"), git] };
  const money = { ...leaf("money"), direct: 0, children: [leaf("money/payroll")] };
  const { json } = await ask("GET", "");
  expect(JSON.parse(JSON.stringify(json).toLowerCase())).toEqual({ tags: [dev, leaf("devices"), money, leaf("ops")] });

  const { secret } = await gateway.identity.create(owner, { name: "bot", deny: { tags: ["money", "ops"] } });
  const bot = { authorization: `Bearer ${secret}` };
  expect((await ask("GET", "", undefined, bot)).json.tags).toEqual([
    { ...dev, count: 1, children: [git] },
    leaf("devices"),
  ]);
  expect((await ask("POST", "/rename", { tag: "dev", to: "x" }, bot)).status).toBe(403);
  expect((await ask("POST", "/move", { tag: "dev", parent: "x" }, bot)).status).toBe(403);
  expect((await ask("DELETE", "?tag=dev", undefined, bot)).status).toBe(403);
});

test("rename, move and delete take a whole branch, or change nothing", async () => {
  const { gateway, ask, tagsNow } = await start();
  // The new name fits one tool's tag, and makes another's too long.
  expect((await ask("POST", "/rename", { tag: "dev", to: "x".repeat(192) })).json.detail).toMatch(/crm__get_log/);
  expect((await ask("POST", "/rename", { tag: "dev", to: "a//b" })).status).toBe(400);
  expect((await ask("POST", "/move", { tag: "dev", parent: "dev/git" })).status).toBe(400);
  expect((await ask("DELETE", "?tag=de")).status).toBe(404);
  expect((await ask("DELETE", "?tag=dev&dry_run=true")).json.tools).toHaveLength(2);
  expect(tagsNow()).toEqual(TAGGED);

  expect((await ask("POST", "/rename", { tag: "DEV", to: "code" })).json.tools).toHaveLength(2);
  expect(tagsNow()).toEqual({ ...TAGGED, get_log: ["code/git", "code/git/history"], get_build: ["code/ci", "ops"] });
  const { hits } = await gateway.find(owner, { query: "code history", tags: ["code/git"], limit: 5 });
  expect(hits).toMatchObject([{ matchedTags: ["code/git", "code/git/history"] }]);

  await ask("POST", "/move", { tag: "code/git", parent: "ops" });
  await ask("POST", "/rename", { tag: "code/ci", to: "ops" });
  await ask("POST", "/move", { tag: "money/payroll", parent: null });
  await ask("DELETE", "?tag=ops/git");
  expect(tagsNow()).toEqual({ get_log: [], get_build: ["ops"], get_phone: ["devices"], get_wage: ["payroll"] });
});

test("a change that would open or close a tool to someone is refused until it is asked for", async () => {
  const profiles = { team: { deny: { tags: ["money", "finance"] } } };
  const { gateway, ask, tagsNow } = await start({ profiles });
  await gateway.identity.create(owner, { name: "bot", allow: { tags: ["dev"] } });
  const opens = { opens: ["crm__get_wage"], closes: [] };
  const team = { holder: "profile", name: "team", ...opens };
  const changesOf = async (...request) => {
    const { status, json } = await ask(...request);
    expect(status).toBe(409);
    return json.details.access_changes;
  };
  expect(await changesOf("DELETE", "?tag=money/payroll")).toEqual([team]);
  expect(await changesOf("POST", "/move", { tag: "money", parent: "dev" })).toEqual([
    team,
    { holder: "token", name: "bot", ...opens },
  ]);
  expect(await changesOf("POST", "/rename", { tag: "dev/ci", to: "ci" })).toMatchObject([
    { name: "bot", closes: ["crm__get_build"] },
  ]);
  expect(tagsNow()).toEqual(TAGGED);

  expect((await ask("POST", "/rename", { tag: "money", to: "finance" })).json.access_changes).toEqual([]);
  expect((await ask("DELETE", "?tag=finance&allow_access_change=true")).json.access_changes).toEqual([team]);
  expect(tagsNow().get_wage).toEqual([]);
});

test("a tag from the config stays, and the command says so", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("get_row")] });
  const { gateway, ask, tagsNow } = await start({ mcpServers: { up: { ...up.entry, tags: ["dev/sql"] } } }, box);
  await gateway.registry.update(owner, "up__get_row", { tags: ["dev/rows"] });
  const refused = await ask("POST", "/rename", { tag: "dev", to: "code" });
  expect(refused.json).toMatchObject({ code: "conflict", details: { kept_by: ["up"] } });

  const renamed = await run(box, ["tags", "rename", "dev", "code", "--stored-only"]);
  expect(renamed.stdout).toBe("Changed the tags of 3 tools.\nThese servers still give the tag: up.\n");
  await expect.poll(() => tagsNow().get_row, { timeout: 10_000 }).toEqual(["dev/sql", "code/rows"]);
  expect((await run(box, ["tags"])).stdout).toContain("code (3)\n  code/ci (1)\n  code/git (1)\n    code/git/history");
});
