import type pg from "pg";
import { stringifyJson } from "../../../lib/json/exact.js";
import type { JsonObject } from "../../../lib/json/values.js";

const BATCH_SIZE = 500;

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
      for (let from = 0; from < fresh.length; from += BATCH_SIZE) {
        const rows = fresh.slice(from, from + BATCH_SIZE).map((item) => asJsonb(rowOf(item)));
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
