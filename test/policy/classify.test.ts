import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deriveCapabilities } from "../../src/catalog/build-tool.js";
import { classify } from "../../src/policy/classify/classify.js";

const taking = (properties) => ({ inputSchema: { type: "object", properties } });

describe("names", () => {
  const names = {
    read: `slack_list_channels issue_list get_deleted_items list_workflow_runs getPullRequest get_permissions
      repos.get listAPIKeys get_users_and_groups get_commit search_code get_last_update`,
    write: `get_or_create_user mark_all_notifications_read update_list label_create comment_update check_in
      find_and_replace find_and_frobnicate frobnicate post_list set_view 発注`,
    privileged: "run_command execute_sql evaluate_script add_collaborator set_permissions grant_role bash share_file",
    destructive: "delete_file list_delete files.remove DROP_TABLE get_and_delete_message clear_search_history",
  };
  const cases = Object.entries(names).flatMap(([safety, list]) => list.split(/\s+/).map((name) => [name, safety]));
  test.each(cases)("%s is %s", (name, safety) => expect(classify({ name })).toBe(safety));
});

test.each([
  ["weather", "Returns the forecast for a city.", "read"],
  ["order_list", "Lists a customer's orders.", "read"],
  ["get_next_job", "Fetches the next job and marks it as taken.", "write"],
  ["query", "Execute a SQL statement.", "privileged"],
  ["query", "Run a read-only SQL query.", "read"],
  ["query_table", "Execute a query on a table.", "write"],
  ["tidy", "Permanently deletes old rows.", "destructive"],
])("%s, described as '%s', is %s", (name, description, safety) => {
  expect(classify({ name, description })).toBe(safety);
});

test.each([
  ["frobnicate", { readOnlyHint: true }, "read"],
  ["generate_chart", { readOnlyHint: true }, "read"],
  ["delete_user", { readOnlyHint: true }, "destructive"],
  ["create_user", { readOnlyHint: true }, "write"],
  ["run_shell_command", { readOnlyHint: true }, "privileged"],
  ["frobnicate", { readOnlyHint: "true" }, "write"],
  ["get_token", { readOnlyHint: "false" }, "write"],
  ["get_token", { readOnlyHint: true, destructiveHint: true }, "destructive"],
  ["create_branch", { readOnlyHint: false }, "write"],
  ["frobnicate", { readOnlyHint: false }, "write"],
  ["frobnicate", { readOnlyHint: false, destructiveHint: false }, "write"],
])("%s, annotated %j, is %s", (name, annotations, safety) => {
  expect(classify({ name, annotations })).toBe(safety);
});

test("the operator's override beats everything", () => {
  expect(classify({ name: "delete_cache", annotations: { destructiveHint: true } }, "read")).toBe("read");
});

test("a tool with several operations is as dangerous as the worst", () => {
  expect(classify({ name: "issues", ...taking({ action: { enum: ["get", "list"] } }) })).toBe("read");
  expect(classify({ name: "issues", ...taking({ action: { enum: ["get", "frobnicate"] } }) })).toBe("write");
  expect(classify({ name: "issues", ...taking({ action: { oneOf: [{ const: "delete" }] } }) })).toBe("destructive");
  expect(classify({ name: "fetch", ...taking({ method: { enum: ["GET", "DELETE"] } }) })).toBe("destructive");
  expect(classify({ name: "fetch", ...taking({ url: {}, method: { type: "string" } }) })).toBe("write");
});

test("a deleting name is destructive whatever else the definition holds", () => {
  const junk = fc.jsonValue();
  const rest = fc.record({
    description: junk,
    annotations: fc.oneof(junk, fc.record({ readOnlyHint: junk, destructiveHint: junk })),
    inputSchema: fc.record({ properties: fc.record({ action: fc.record({ enum: junk, anyOf: junk }) }) }),
  });
  fc.assert(
    fc.property(rest, (fields) => classify({ name: "delete_user", ...fields }) === "destructive"),
    { seed: 1 },
  );
});

test.each([
  ["filesystem", [tmpdir()], { read_text_file: "read", directory_tree: "read", write_file: "destructive" }],
  ["memory", [], { open_nodes: "read", create_entities: "write", delete_entities: "destructive" }],
  ["everything", [], { echo: "read", "get-sum": "read", "toggle-simulated-logging": "write" }],
])("the real %s server's tools get the expected classes", async (server, args, expected) => {
  const script = createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${server}/dist/index.js`);
  const client = new Client({ name: "test", version: "0" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [script, ...args], stderr: "ignore" }),
  );
  const { tools } = await client.listTools().finally(() => client.close());
  expect(Object.fromEntries(tools.map((tool) => [tool.name, classify(tool)]))).toMatchObject(expected);
  const reads = tools.filter((tool) => classify(tool) === "read");
  expect(reads).toEqual(tools.filter((tool) => tool.annotations?.readOnlyHint));
});

test.each([
  ["create_issue", ["create:issue"]],
  ["slack_list_channels", ["list:channel"]],
  ["github.issues.create", ["create:issue"]],
  ["pull_request_create", ["create:pull_request"]],
  ["listPullRequests", ["list:pull_request"]],
  ["search_repositories", ["search:repository"]],
  ["get_status_by_id", ["get:status"]],
  ["get_or_create_user", ["get:user", "create:user"]],
  ["echo", []],
  ["weather", []],
])("%s has the capabilities %j", (name, capabilities) => {
  expect(deriveCapabilities(name)).toEqual(capabilities);
});
