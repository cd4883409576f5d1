import type { ListedTool } from "../domain/listing.js";
import type { ToolDefinition } from "../domain/tool.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import { inBatches, type Tables } from "./database.js";

export async function insertDefinitions(tx: Tables, tools: readonly ListedTool[]): Promise<void> {
  for (const batch of inBatches(tools)) {
    await tx
      .insertInto("definitions")
      .values(batch.map(({ fingerprint, definition }) => ({ fingerprint, body: stringifyJson(definition) })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** By fingerprint. */
export async function readDefinitions(tables: Tables, fingerprints: readonly string[]) {
  const found = new Map<string, ToolDefinition>();
  for (const batch of inBatches(fingerprints)) {
    const rows = await tables.selectFrom("definitions").selectAll().where("fingerprint", "in", batch).execute();
    for (const { fingerprint, body } of rows) found.set(fingerprint, parseJson(body) as ToolDefinition);
  }
  return found;
}
