import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { run, runJson } from "../support/commands.js";
import { serve, TOKEN } from "../support/http.js";
import { owner, sandbox } from "../support/sandbox.js";
import { instance } from "./rig.js";

async function twoVersions() {
  const [old, next] = await Promise.all([instance("old"), instance("next")]);
  const instances = [
    old.entry({ version: "1.0.0", region: "eu" }),
    next.entry({ version: "2.0.0", region: "us", compatible_clients: ["editor@>=3"] }),
  ];
  return { next, config: { embeddings: "none", region: "us", mcpServers: { shop: { instances } } } };
}

test("REST and MCP take a call's routing constraints, and its dry run and event name the instance", async () => {
  const { next, config } = await twoVersions();
  const { gateway, url, post } = await serve(sandbox(), config);
  await expect
    .poll(async () => (await gateway.servers.instances("shop")).map(({ state }) => state), { timeout: 10_000 })
    .toEqual(["up", "up"]);
  const execute = (body) => post("execute/shop__get_order", body);
  const { json } = await execute({ version: "^1" });
  expect(json.result.content[0].text).toBe("old");
  expect(await gateway.auditLog.recentCalls(owner, { callId: json.call_id, limit: 1 })).toMatchObject([
    { instance: "old" },
  ]);
  expect((await execute({ dry_run: true })).json.dry_run.instance).toBe("next");
  expect((await execute({ dry_run: true, region: "eu" })).json.dry_run.instance).toBe("old");
  expect(await execute({ version: "2", client: "curl" })).toMatchObject({
    status: 409,
    json: { code: "no_instance", details: { constraint: "client" } },
  });

  for (const era of [{}, { versionNegotiation: { mode: { pin: "2026-07-28" } } }]) {
    const client = new Client({ name: "editor", version: "2.9.0" }, era);
    const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
    onTestFinished(() => client.close());
    const call = async (_meta) =>
      (await client.callTool({ name: "call_read_tool", arguments: { name: "shop__get_order" }, _meta })).content[0]
        .text;
    expect(await call({})).toBe("old");
    expect(await call({ "toolcaddy/client": "editor@3.1.0", trace: "t1" })).toBe("next");
    expect(Object.keys(next.metas.at(-1))).toContain("trace");
    expect(Object.keys(next.metas.at(-1))).not.toContain("toolcaddy/client");
    expect(await call({ "toolcaddy/version": "2" })).toContain("compatible with the client");
  }
});

test("so do the library and the command, and status shows each instance", async () => {
  const { config } = await twoVersions();
  const box = sandbox();
  box.writeConfig(config);
  const gateway = await createGateway({ config: box.configFile, dataDir: box.dataDir });
  onTestFinished(() => gateway.close());
  expect((await gateway.call("shop__get_order", {}, { version: "1" })).content[0].text).toBe("old");

  const [planned, status] = await Promise.all([
    runJson(box, ["call", "shop__get_order", "--tool-version", "^1", "--region", "us", "--dry-run"]),
    run(box, ["status"]),
  ]);
  expect(planned.json.dry_run.instance).toBe("old");
  expect(status.stdout).toMatch(/shop +old +up +1\.0\.0 +eu/);
});
