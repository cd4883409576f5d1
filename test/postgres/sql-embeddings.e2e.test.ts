import { describe, expect, onTestFinished, test } from "vitest";
import { cacheDir } from "../../src/config/location.js";
import { silentLog } from "../../src/lib/log.js";
import { createEmbedder } from "../../src/models/create-embedder.js";
import { queryAt, SHARED_POSTGRES } from "../support/postgres.js";
import { owner } from "../support/sandbox.js";
import { HAS_PGVECTOR, letterModel, newRole, soon, sqlDatabase } from "../support/sql.js";

const BY_WORKER = { embeddings: { embed_tools: false } };

const pending = (db) => db.query("select * from list_pending_tool_embeddings()");
const dimensions = (db) => db.column("select cardinality(embedding::real[]) from vw_agent_tool order by id");
const embeddings = (db) => db.column("select embedding::real[] from vw_agent_tool order by id");
const columnType = (db) => db.column("select pg_typeof(embedding)::text from vw_agent_tool limit 1");
const deliver = async (db, fingerprint, vector) =>
  (await db.column("select upsert_tool_embedding($1, $2)", fingerprint, JSON.stringify([...vector])))[0];

async function bestOn(node, query) {
  const { hits, mode } = await node.find(owner, { query, limit: 1 });
  return [hits[0]?.tool.id, mode];
}

describe.skipIf(!SHARED_POSTGRES)("embeddings in SQL", () => {
  test("a worker with the real model fills the view, and SQL and the node both rank the right tool first", async () => {
    const db = await sqlDatabase();
    const node = await db.node(BY_WORKER);
    const model = createEmbedder(node.config.embeddings, { cacheDir: cacheDir(), log: silentLog });
    onTestFinished(() => model.close());
    await db.register("get_forecast", { toolDescription: "Gives the weather forecast for a city." });
    await db.register("refund_charge", { toolDescription: "Returns a payment to a customer's card." });
    await db.register("send_mail", { toolDescription: "Sends an email message." });
    await soon(async () => (await pending(db)).length).toBe(6);
    expect(await dimensions(db)).toEqual([null, null, null]);

    for (const { fingerprint, text } of await pending(db)) {
      expect(await deliver(db, fingerprint, (await model.embedDocuments([text]))[0])).toBe(true);
    }
    await node.search.warm();
    const query = "will it rain tomorrow";
    const [vector] = await model.embedQueries([query]);
    const ranked = "select id from pvw_list_agent_tools($1) order by similarity desc";
    expect(await dimensions(db)).toEqual([384, 384, 384]);
    expect((await db.column(ranked, [...vector]))[0]).toBe("sql__get_forecast");
    await soon(() => bestOn(node, query)).toEqual(["sql__get_forecast", "hybrid"]);
  });

  test("a worker's passages blend to the vector that a node would make, and bad ones are refused", async () => {
    const [db, reference] = await Promise.all([sqlDatabase({ superuser: false }), sqlDatabase({ superuser: false })]);
    const model = letterModel("letters", 3);
    await db.node(BY_WORKER, model.options());
    const embedding = await reference.node({}, letterModel("letters", 3).options());
    for (const each of [db, reference]) await each.register("find_lead", { examples: ["look a customer up"] });
    await soon(() => pending(db)).not.toEqual([]);
    const rows = await pending(db);
    const [{ fingerprint }] = rows;
    expect(Object.keys(rows[0])).toEqual(["fingerprint", "text"]);
    const faults = { "[1,2]": "2 dimensions", "[0,0,0]": "zeros", "[1,NaN,1]": "finite", "[1,Infinity,1]": "finite" };
    for (const [text, fault] of Object.entries({ ...faults, "[1,null,1]": "finite", "[]": "list", what: "list" })) {
      await expect(db.query("select upsert_tool_embedding($1, $2)", fingerprint, text)).rejects.toThrow(fault);
    }
    await expect(deliver(db, "made-up", [1, 2, 3])).rejects.toThrow("no such fingerprint");

    await deliver(db, fingerprint, [1e-60, -9, 1]);
    expect(await pending(db)).toEqual(rows.slice(1));
    for (const row of rows) await deliver(db, row.fingerprint, model.vectorOf(row.text));
    await embedding.search.warm();
    await soon(() => dimensions(db)).toEqual([3]);
    const [expected] = await embeddings(reference);
    expect(await embeddings(db)).toEqual([expected.map((value) => expect.closeTo(value, 5))]);
    expect(model.documents).toEqual([]);
    expect(await deliver(db, fingerprint, [1, 2, 3])).toBe(false);
  });

  test.skipIf(!HAS_PGVECTOR)("pgvector is taken up when added later, under a running node", async () => {
    const db = await sqlDatabase({ superuser: false });
    const [running, starting] = [letterModel("letters", 3), letterModel("letters", 3)];
    const first = await db.node({}, running.options());
    await db.register("before");
    await first.search.warm();
    const reader = await newRole(db.adminUrl);
    await db.query(`grant select on vw_agent_tool to ${reader.name}`);
    const similarity = (query) => db.column(`select similarity from pvw_list_agent_tools(${query})`);
    const [[plain], vectors] = [await similarity("'[3,-1,2]'"), await embeddings(db)];
    const [x, y, z] = vectors[0];
    expect(plain).toBeCloseTo((3 * x - y + 2 * z) / Math.hypot(3, 1, 2), 5);
    expect(await columnType(db)).toEqual(["real[]"]);

    await queryAt(db.adminUrl, "create extension vector");
    await db.query("create view mine as select id from vw_agent_tool");
    await (await db.node({}, starting.options())).close();
    expect(await columnType(db)).toEqual(["real[]"]);
    await db.query("drop view mine");
    await Promise.all([1, 2, 3].map(() => db.node({}, starting.options())));
    expect(await columnType(db)).toEqual(["vector"]);
    expect(await embeddings(db)).toEqual(vectors);
    expect(starting.documents).toEqual([]);
    expect(await queryAt(reader.url, "select id from vw_agent_tool")).toEqual([{ id: "sql__before" }]);
    for (const query of ["'[3,-1,2]'", "'[3,-1,2]'::vector", "array[3,-1,2]", "'[3,-1,2]'::jsonb"]) {
      expect(await similarity(query)).toEqual([expect.closeTo(plain, 5)]);
    }
    expect(await similarity("null::vector")).toEqual([null]);
    expect(await similarity("")).toEqual([null]);
    await expect(similarity("'[1,2]'")).rejects.toThrow("The query has 2 dimensions, and the tools have 3.");
    await db.register("after");
    await soon(() => dimensions(db)).toEqual([3, 3]);
  });

  test("the view keeps the old model until its last node has gone and the new one has caught up", async () => {
    const db = await sqlDatabase();
    let release;
    const gate = new Promise((resolve) => {
      release = resolve;
    });
    const [old, fresh] = [letterModel("old", 3), letterModel("new", 5, gate)];
    const first = await db.node({}, old.options());
    await db.register("find_lead");
    await first.search.warm();
    const rolled = await db.node({}, fresh.options());
    await first.close();
    await db.register("send_mail");
    await soon(() => dimensions(db)).toEqual([3, null]);
    expect(await bestOn(rolled, "find lead")).toEqual(["sql__find_lead", "keyword"]);

    const straggler = await db.node({}, old.options());
    await straggler.search.warm();
    release();
    await rolled.search.warm();
    expect(await dimensions(db)).toEqual([3, 3]);
    await straggler.close();
    await soon(() => dimensions(db)).toEqual([5, 5]);

    const late = await db.node({}, old.options());
    await late.search.warm();
    await rolled.search.warm();
    expect(await db.query("select model, shown from vw_agent_tool_model order by 1")).toEqual([
      { model: "new", shown: true },
      { model: "old", shown: false },
    ]);
  });
});
