import type { ServerConfig } from "../config/config.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import { type Database, inBatches, type Tables } from "./database.js";
import { appendRevision } from "./revisions.js";

export interface RegisteredSource {
  name: string;
  entry: JsonObject;
}

/** `server` is what the entry was read as. */
export async function upsertSource(db: Database, tx: Tables, server: ServerConfig, entry: JsonObject): Promise<void> {
  const row = {
    origin: "api",
    kind: server.endpoint.kind,
    domain: server.domain,
    entry: stringifyJson(entry),
  } as const;
  await tx
    .insertInto("sources")
    .values({ workspace: db.workspace, name: server.name, ...row })
    .onConflict((conflict) => conflict.columns(["workspace", "name"]).doUpdateSet(row))
    .execute();
  await appendRevision(db, tx, { topic: "source", subject: server.name });
}

export function createSourceStore(db: Database) {
  return {
    /** Those named, or all. */
    async registered(names?: readonly string[]): Promise<RegisteredSource[]> {
      const all = db.read
        .selectFrom("sources")
        .select(["name", "entry"])
        .where("workspace", "=", db.workspace)
        .where("entry", "is not", null)
        .$narrowType<{ entry: string }>()
        .orderBy("name");
      const queries = names ? [...inBatches(names)].map((batch) => all.where("name", "in", batch)) : [all];
      const rows = await Promise.all(queries.map((query) => query.execute()));
      return rows.flat().map(({ name, entry }) => ({ name, entry: parseJson(entry) as JsonObject }));
    },
  };
}
