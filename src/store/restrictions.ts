/** What admins have restricted. It is kept apart from tools, servers and instances, so that it outlasts them. */
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Database, Tables } from "./database.js";
import { selectIn, selectWhere, upsertRows } from "./queries.js";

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
  const query = selectWhere(tables, "restrictions", { workspace }).selectAll();
  const ids = targets.map(({ id }) => id);
  const rows = await selectIn(ids, (batch) => query.where("id", "in", batch));
  const found = new Map(rows.map((row) => [keyOf(row), row.terms]));
  return targets.map((target) => parseJson(found.get(keyOf(target)) ?? "{}") as JsonObject);
}

export async function putRestrictions({ workspace }: Database, tx: Tables, restrictions: readonly Restriction[]) {
  const rows = restrictions.map(({ terms, ...target }) => ({ workspace, ...target, terms: stringifyJson(terms) }));
  await upsertRows(tx, "restrictions", rows, ["workspace", "id", "source", "kind"], ["terms"]);
}
