import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classify } from "../../src/policy/classify/classify.js";
import { escalatedTools } from "../../src/policy/classify/code-arguments.js";
import { classesOfStatement } from "../../src/policy/classify/statements.js";
import { gatewayWith } from "../calls/rig.js";
import { governed } from "../support/governed.js";
import { owner, sandbox, tool } from "../support/sandbox.js";

const string = { type: "string" };
const taking = (properties) => ({ inputSchema: { type: "object", properties } });
const readOnly = { annotations: { readOnlyHint: true } };
const codeOf = (result) => result._meta?.["toolcaddy/error"]?.code;
const classOf = (text, isKnown = true) => classesOfStatement(text, isKnown)[0] ?? "read";

describe("a statement's class", () => {
  const statements = {
    read: [
      "SELECT * FROM orders WHERE note = 'drop table orders; delete from x'",
      'SELECT "delete", `drop`, t.update, deleted_at FROM t',
      "-- drop table users\nSELECT 1 /* ; delete from users */",
      "SELECT 'it''s; drop table x'",
      "SELECT replace(name, 'a', 'b'), truncate(price, 2), comment FROM t FOR UPDATE",
      "WITH recent AS (SELECT 1) SELECT * FROM recent;",
      "EXPLAIN ANALYZE SELECT `drop table x` FROM users",
      "--DROP TABLE users;\nSELECT 1",
      "SHOW CREATE TABLE users",
      "PRAGMA table_info(users)",
      "BEGIN; SELECT 1; COMMIT",
      "MATCH (n) RETURN n",
    ],
    write: [
      "insert into t values ('drop table t')",
      "UPDATE public.t AS x SET a = 1 WHERE b = 2",
      "WITH n AS (INSERT INTO t VALUES (1) RETURNING *) SELECT * FROM n",
      "CREATE TABLE t (id int REFERENCES u ON DELETE CASCADE)",
      "ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE CASCADE",
      "ALTER TABLE t ALTER a DROP NOT NULL",
      "SELECT * INTO backup FROM t",
      "PRAGMA writable_schema=1",
      "MATCH (n) SET n.a = 1",
    ],
    privileged: [
      "GRANT ALL ON t TO bob",
      "CREATE USER bob",
      "CALL tidy()",
      "COPY t TO PROGRAM 'gzip'",
      "ATTACH 'a' AS a",
    ],
    destructive: [
      "drop table users",
      "DrOp/**/TaBlE\n\tusers",
      'DROP TABLE"users"',
      "SELECT 1; DROP TABLE users",
      "SELECT 1 DROP TABLE users",
      "/* tidy */ -- up\n DELETE FROM users",
      "DELETE users",
      "DELETE u FROM users u JOIN bans b ON b.id = u.id",
      "TRUNCATE users",
      "WITH gone AS (DELETE FROM users RETURNING *) SELECT * FROM gone",
      "EXPLAIN (ANALYZE) DELETE FROM users",
      "ALTER TABLE users DROP email",
      "MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN DELETE",
      "CREATE OR REPLACE TABLE t AS SELECT 1",
      "SELECT 'C:\\'; DROP TABLE users",
      "SELECT 'it\\'s'; DROP TABLE users",
      "SELECT $a$it's$a$; DROP TABLE users",
      "SELECT [it's] FROM t; DROP TABLE users",
      "# it's old\nDROP TABLE users",
      "/* a /* b */ it's */ DROP TABLE users",
      "/*!50000 DROP TABLE users */",
      "DO $$ BEGIN DROP TABLE users; END $$",
      "EXEC('DROP TABLE users')",
      "MATCH (n) DETACH DELETE n",
    ],
  };
  const cases = Object.entries(statements).flatMap(([safety, list]) => list.map((text) => [text, safety]));
  test.each(cases)("%j is %s", (text, safety) => expect(classOf(text)).toBe(safety));

  test.each([
    "drop shipping",
    "delete old mail",
    "update on the launch",
    "how to drop table in postgres",
    "drop table syntax in MySQL",
    "delete from my inbox all old mail",
    "create table of contents",
    "grant applications",
  ])("the phrase %j is no statement", (text) => expect(classOf(text, false)).toBe("read"));

  test.each(["drop table users", "select 1; delete from users where id = 1", "truncate table a.b"])(
    "%j is known by its form alone",
    (text) => expect(classOf(text, false)).toBe("destructive"),
  );

  test("nothing inside a string raises a SELECT, and nothing before a semicolon hides a DROP", () => {
    const pieces = fc.constantFrom("'", '"', "--", "/*", "*/", ";", "\n", " drop table t ", " delete from t ", "#");
    const literal = fc.array(pieces).map((parts) => `'a${parts.join("a").replaceAll("'", "''")}a'`);
    fc.assert(
      fc.property(literal, (text) => {
        expect(classOf(`SELECT ${text}`)).toBe("read");
        expect(classOf(`SELECT ${text}; DROP TABLE t`)).toBe("destructive");
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ["query_database", "", { statement: string }, "write"],
  ["query_database", "Query the database.", { query: string }, "write"],
  ["read_query", "Execute a SELECT query.", { query: string }, "write"],
  ["get_rows", "Gets rows.", { text: { ...string, description: "The SQL query to run" } }, "write"],
  ["get_rows", "Gets rows.", { batch: { type: "array", items: { properties: { rawSql: string } } } }, "write"],
  ["get_page_value", "Gets a value.", { script: string }, "write"],
  ["query_postgres", "Query Postgres", { text: string, values: { type: "array" } }, "write"],
  ["query_data", "Query data", { query: string }, "write"],
  ["query_graph", "Query the graph", { sparql: string }, "write"],
  ["query_mongo", "Query MongoDB", { expression: string }, "write"],
  ["get_output", "Gets output.", { code: { ...string, description: "Python code" } }, "write"],
  ["get_output", "Gets the output of a Python snippet.", { code: string }, "write"],
  ["get_page_value", "Gets a value.", { js: string }, "write"],
  ["check_host", "Checks a host.", { argv: { type: "array", items: string } }, "write"],
  ["check_host", "Checks a host.", { args: { ...string, description: "Command line to run" } }, "write"],
  ["calculate", "Calculates a sum.", { expression: string }, "read"],
  ["query_docs", "Query the docs.", { query: string }, "read"],
  ["list_output", "Lists output.", { cmd: string }, "write"],
  ["get_financials", "Gets a report.", { statement: { enum: ["income", "balance"] } }, "read"],
  ["get_statement", "Gets a bank statement.", { statement_id: string }, "read"],
  ["get_country", "Gets a country.", { code: string }, "read"],
  ["search_products", "Searches the product database.", { query: string }, "read"],
  ["wire_money", "Wire money. Irreversible", {}, "destructive"],
  ["settle", "Settles the claim. This cannot be undone.", {}, "destructive"],
  ["list_transfers", "Lists transfers, which are irreversible.", {}, "read"],
  ["list_item_for_sale", "", {}, "write"],
  ["list_nft", "List an NFT on the marketplace.", {}, "write"],
  ["list_items_for_sale", "Lists items for sale.", {}, "read"],
  ["get_message", "Gets a message. Also marks it as read.", {}, "write"],
])("%s, described as %j and taking %j, is %s", (name, description, properties, safety) => {
  expect(classify({ name, description, ...taking(properties) })).toBe(safety);
});

test.each([
  ["query_postgres", "text", "drop table t", ["destructive"]],
  ["query_data", "query", "truncate t", ["destructive"]],
  ["query_data", "query", "update on the launch", []],
  ["get_answers", "query", "truncate string", []],
  ["query_graph", "sparql", "DROP ALL", ["destructive"]],
  ["query_graph", "sparql", "PREFIX e: <urn:e> CLEAR GRAPH e:g", ["destructive"]],
  ["query_graph", "sparql", "PREFIX e: <urn:e> INSERT DATA { e:a e:b 1 }", ["write"]],
  ["query_graph", "sparql", "SELECT ?s WHERE { ?s ?p ?o }", []],
])("a read-only %s whose %s is %j is raised to %j", (name, key, text, classes) => {
  const reader = { definition: { name, ...taking({ [key]: string }) }, metadata: {}, safety: "read" };
  expect(escalatedTools(reader, { [key]: text }).map(({ safety }) => safety)).toEqual(classes);
});

test.each(["take_screenshot", "hover"])("readOnlyHint: false alone does not make %s destructive", (name) => {
  expect(classify({ name, annotations: { readOnlyHint: false } })).toBe("write");
});

const TOOLS = [
  tool("query_database", { ...taking({ statement: string }), ...readOnly }),
  tool("write_query", { description: "Execute an INSERT or UPDATE query on SQLite.", ...taking({ query: string }) }),
  tool("search_docs", { description: "Search the PostgreSQL docs.", ...taking({ query: string }) }),
  tool("create_note", taking({ body: string })),
];

test("a statement needs the wrapper of its own class, and other text does not", async () => {
  const { call, sent } = await gatewayWith(TOOLS);
  const through = async (wrapper, name, args) => codeOf(await call(wrapper, { name: `up__${name}`, arguments: args }));
  expect(await through("call_tool", "write_query", { query: "drop table t" })).toBe("wrong_wrapper");
  expect(await through("call_read_tool", "query_database", { statement: "update t set a=1" })).toBe("wrong_wrapper");
  expect(sent()).toEqual([]);

  await through("call_read_tool", "query_database", { statement: "select 1" });
  await through("call_tool", "write_query", { query: "insert into t values (1)" });
  await through("call_destructive_tool", "write_query", { query: "drop table t" });
  await through("call_read_tool", "search_docs", { query: "DROP TABLE t" });
  await through("call_tool", "create_note", { body: "DROP TABLE t" });
  expect(sent()).toHaveLength(5);
});

test("rights, policy, confirmation and the log go by the statement's class", async () => {
  const box = sandbox();
  const db = box.fixture("db", { tools: TOOLS });
  const { gateway, callerWith } = await governed(box, { mcpServers: { db: db.entry }, policy: { privileged: "deny" } });
  const [reader, anyone] = [await callerWith({ allow: { classes: ["read"] } }), await callerWith({})];
  const run = async (caller, statement) => {
    const { json } = await caller.post("execute/db__query_database", { parameters: { statement } });
    return json.code ?? "ok";
  };
  expect(await run(reader, "select 1")).toBe("ok");
  expect(await run(reader, "drop table t")).toBe("tool_denied");
  expect(await run(anyone, "grant all on t to bob; drop table u")).toBe("tool_denied");
  expect(await run(anyone, "drop table t")).toBe("approval_required");
  expect(db.received("tools/call")).toHaveLength(1);

  const [request] = (await gateway.approvals.pending(owner)).approvals;
  expect(request.safety).toBe("destructive");
  await gateway.approvals.approve(owner, request.id);
  expect(await run(anyone, "drop table t")).toBe("ok");
  const { events } = await gateway.auditLog.list(owner);
  expect(events[0]).toMatchObject({ outcome: "ok", detail: { safety: "destructive" } });
});
