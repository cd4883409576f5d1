import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, runJson } from "../support/commands.js";
import { sandbox } from "../support/sandbox.js";

test("a tool is added, edited as a file, compared, rolled back, exported and imported", async () => {
  const box = sandbox();
  box.writeConfig({ mcpServers: {} });
  const registry = (args, input = "") => run(box, ["registry", ...args], { input });
  const id = "crm__find_lead";
  const file = join(box.home, "tools.yaml");

  const fields = ["--set", "tags=sales,crm", "--set", "timeout_ms=500", "--set", "owner=42"];
  expect((await registry(["add", "crm", "find_lead", "Find: a lead", ...fields])).stdout).toContain("version 1");
  const { stdout: shown } = await registry(["show", id]);
  const edited = `${shown}scopes: [crm.read]\n`;
  expect((await registry(["update", id, "--file", "-", "--if-version", "1"], edited)).stdout).toBe(
    `${id} is now at version 2.\n  breaking scopes: is now ["crm.read"]\n`,
  );
  const [diff, history] = await Promise.all([registry(["diff", id, "--check"]), registry(["history", id])]);
  expect(diff).toMatchObject({ status: 1, stdout: expect.stringContaining('+  "scopes": [') });
  expect(history.stdout).toMatch(/^Version 2, .* by local\n {2}breaking scopes.*\nVersion 1/);

  await registry(["rollback", id, "1"]);
  await registry(["export", file]);
  expect(readFileSync(file, "utf8")).toContain('owner: "42"');
  expect((await registry(["remove", id])).stdout).toContain("It is inactive.");
  expect((await registry(["import", file])).stdout).toBe("Imported 1 tool: 0 created, 1 updated, 0 unchanged.\n");
  expect((await runJson(box, ["registry", "list", "--tag", "sales"])).json.tools).toMatchObject([
    { tool_id: id, description: "Find: a lead", registry_version: 5, metadata: { timeout_ms: 500, owner: "42" } },
  ]);
}, 60_000);
