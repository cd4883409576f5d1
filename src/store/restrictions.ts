/** What admins have restricted. It is kept apart from tools, servers and instances, so that it outlasts them. */
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import { type Database, inBatches, type Tables } from "./database.js";

export interface RestrictionTables {
  restrictions: {
    workspace: string;
    source: string;
    kind: "tool" | "server" | "instance";
    /** The tool's or the instance's. Empty for the server itself. */
    id: string;
    /** JSON: the restricting keys of the metadata or the entry, as an admin last set them. */
    terms: string;
  };
}

export type RestrictionTarget = Pick<RestrictionTables["restrictions"], "source" | "kind" | "id">;
export type Restriction = RestrictionTarget & { terms: JsonObject };

/** Gives the terms of each target, in order: an empty object for one that has none. */
export async function readRestrictions({ workspace }: Database, tables: Tables, targets: readonly RestrictionTarget[]) {
  const keyOf = ({ source, kind, id }: RestrictionTarget) => JSON.stringify([source, kind, id]);
  const found = new Map<string, string>();
  for (const batch of inBatches(targets)) {
    const ids = batch.map(({ id }) => id);
    const query = tables.selectFrom("restrictions").selectAll().where("workspace", "=", workspace);
    for (const row of await query.where("id", "in", ids).execute()) found.set(keyOf(row), row.terms);
  }
  return targets.map((target) => parseJson(found.get(keyOf(target)) ?? "{}") as JsonObject);
}

export async function putRestrictions({ workspace }: Database, tx: Tables, restrictions: readonly Restriction[]) {
  for (const batch of inBatches(restrictions)) {
    await tx
      .insertInto("restrictions")
      .values(batch.map(({ terms, ...target }) => ({ workspace, ...target, terms: stringifyJson(terms) })))
      .onConflict((conflict) =>
        conflict
          .columns(["workspace", "id", "source", "kind"])
          .doUpdateSet((eb) => ({ terms: eb.ref("excluded.terms") })),
      )
      .execute();
  }
}
