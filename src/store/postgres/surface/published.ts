/** The tables behind the SQL view, which the leading node fills. */
import type pg from "pg";
import { stringifyJson } from "../../../lib/json/exact.js";
import type { JsonObject } from "../../../lib/json/values.js";

const TOOL_BATCH = 500;

export interface PublishedTool {
  id: string;
  digest: string;
  server: string;
  name: string;
  description: string;
  input_schema: JsonObject;
  category: string;
  safety: string;
  vector_key: string;
  passages: string[];
  weights: number[];
}

/** `jsonb` takes no NUL, half a surrogate pair or vast number, and one odd tool must not keep the rest out. */
function asJsonb(row: PublishedTool): string {
  const exact = stringifyJson(row);
  const text = /\d[eE][+-]?\d{4}|\d{1000}/.test(exact) ? JSON.stringify(JSON.parse(exact)) : exact;
  return text.replace(/\\(?:(u0000|ud[89a-f][\da-f]{2})|.)/g, (whole, unfit) => (unfit ? "\uFFFD" : whole));
}

export function createPublishedTools(client: pg.Client, workspace: string) {
  return {
    async list(): Promise<Pick<PublishedTool, "id" | "digest">[]> {
      const text = "select id, digest from toolcaddy.published_tools where workspace = $1";
      return (await client.query(text, [workspace])).rows;
    },

    /** Readers see all of it or none. Rows are made a batch at a time, as there may be very many. */
    async replace<T>(gone: readonly string[], fresh: readonly T[], rowOf: (item: T) => PublishedTool): Promise<void> {
      await client.query("begin");
      const remove = "delete from toolcaddy.published_tools where workspace = $1 and id = any($2)";
      await client.query(remove, [workspace, gone]);
      for (let from = 0; from < fresh.length; from += TOOL_BATCH) {
        const rows = fresh.slice(from, from + TOOL_BATCH).map((item) => asJsonb(rowOf(item)));
        await client.query(
          `insert into toolcaddy.published_tools
          select $1, id, digest, server, name, description, input_schema, category, safety, vector_key, passages, weights
          from jsonb_populate_recordset(null::toolcaddy.published_tools, $2)`,
          [workspace, `[${rows.join()}]`],
        );
      }
      await client.query("commit");
    },
  };
}

const FLOAT4_OID = 700;
const DELIVERY_BATCH = 500;
const WEIGHTS = `(select weights from toolcaddy.published_tools t
  where t.workspace = $1 and t.vector_key = d.vector_key limit 1)`;

/** All of a tool's passages, as a worker embedded them. */
export interface Delivery {
  model: string;
  key: string;
  weights: number[];
  embeddings: number[][];
}

/** A `real[]` in PostgreSQL's binary form, which saves printing and parsing every number. */
function asRealArray(vector: Float32Array): Buffer {
  const header = [1, 0, FLOAT4_OID, vector.length, 1];
  const words = new Int32Array(header.length + 2 * vector.length).fill(4);
  const floats = new Float32Array(words.buffer);
  words.set(header);
  for (let at = 0; at < vector.length; at++) floats[header.length + 2 * at + 1] = vector[at] as number;
  return Buffer.from(words.buffer).swap32();
}

/** PostgreSQL casts a `real[]` to the column's type, so nodes go on as they are when pgvector is added under them. */
export function createPublishedVectors(client: pg.Client, workspace: string) {
  const query = <Row extends pg.QueryResultRow>(text: string, ...values: unknown[]) =>
    client.query<Row>(text, [workspace, ...values]).then(({ rows }) => rows);

  return {
    async keys(model: string): Promise<string[]> {
      const text = "select vector_key as key from toolcaddy.published_vectors where workspace = $1 and model = $2";
      return (await query<{ key: string }>(text, model)).map(({ key }) => key);
    },

    async put(model: string, vectors: ReadonlyMap<string, Float32Array>): Promise<void> {
      if (vectors.size === 0) return;
      const rows = Array.from(vectors, (_, at) => `($1, $2, $${2 * at + 3}, $${2 * at + 4}::real[])`);
      const values = [...vectors].flatMap(([key, vector]) => [key, asRealArray(vector)]);
      await query(`insert into toolcaddy.published_vectors values ${rows} on conflict do nothing`, model, ...values);
    },

    async drop(model: string, keys: readonly string[]): Promise<void> {
      if (keys.length === 0) return;
      const text =
        "delete from toolcaddy.published_vectors where workspace = $1 and model = $2 and vector_key = any($3)";
      await query(text, model, keys);
    },

    /** Some of those that are whole. */
    deliveries: (): Promise<Delivery[]> =>
      query<Delivery>(
        `select model, vector_key as key, ${WEIGHTS} as weights, json_agg(embedding order by place) as embeddings
        from toolcaddy.delivered_embeddings d where workspace = $1 and (model, vector_key) in (
          select model, vector_key from toolcaddy.delivered_embeddings d where workspace = $1
          group by 1, 2 having count(*) = cardinality(${WEIGHTS}) order by 1, 2 limit ${DELIVERY_BATCH})
        group by 1, 2`,
      ),

    async discard(deliveries: readonly Delivery[]): Promise<void> {
      await query(
        `delete from toolcaddy.delivered_embeddings
        where workspace = $1 and (model, vector_key) in (select * from unnest($2::text[], $3::text[]))`,
        deliveries.map(({ model }) => model),
        deliveries.map(({ key }) => key),
      );
    },

    /** Parts that will never be whole, as their tool has changed or a node has embedded it. */
    async discardStrays(): Promise<void> {
      await query(
        `delete from toolcaddy.delivered_embeddings d where workspace = $1 and (
          exists (select from toolcaddy.vectors v where v.model = d.model and v.fingerprint = d.vector_key) or
          not exists (select from toolcaddy.published_tools t where t.workspace = $1 and t.vector_key = d.vector_key))`,
      );
    },
  };
}
