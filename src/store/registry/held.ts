import { type ListedTool, type Listing, ONLY_TOOLS, type ToolRecord } from "../../domain/listing.js";
import type { ToolDefinition } from "../../domain/tool.js";
import { parseJson } from "../../lib/json/exact.js";
import type { Database } from "../database.js";

/** By server. */
export type Stocks = Map<string, { listing: Listing; records: Map<string, ToolRecord> }>;

/** In order of name, whatever the database's collation. */
export function heldListing(tools: readonly ListedTool[]): Listing {
  const sorted = tools.toSorted((a, b) => (a.definition.name < b.definition.name ? -1 : 1));
  return { ...ONLY_TOOLS, tools: sorted, listedAt: Date.now() };
}

/** The registered tools of one batch of servers, as each server's listing. */
export async function readHeldListings({ read, workspace }: Database, sources: readonly string[]) {
  const rows = await read
    .selectFrom("tools")
    .innerJoin("definitions", "definitions.fingerprint", "tools.fingerprint")
    .select(["source", "definitions.fingerprint", "body"])
    .where("workspace", "=", workspace)
    .where("source", "in", sources)
    .where("registered", "is not", null)
    .where("removed_at", "is", null)
    .execute();
  const bySource = new Map<string, ListedTool[]>(sources.map((name) => [name, []]));
  for (const { source, fingerprint, body } of rows) {
    bySource.get(source)?.push({ fingerprint, definition: parseJson(body) as ToolDefinition });
  }
  return new Map([...bySource].map(([name, tools]) => [name, heldListing(tools)]));
}
