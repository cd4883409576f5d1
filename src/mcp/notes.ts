/** Puts the gateway's notes on a result where each kind of client will see them. */

import { isWarning, noteKind, resultBlocks, type ToolResult } from "../domain/result.js";
import type { Tool } from "../domain/tool.js";
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";

const NOTES = "toolcaddy/notes";
/** Clients whose model writes a script that parses each result, by their `clientInfo.name`. */
const CODE_CLIENTS: readonly unknown[] = ["codex-mcp-client"];
/** Keywords by which a schema may refuse a key that it doesn't name. */
const CLOSING = "additionalProperties unevaluatedProperties propertyNames maxProperties $ref allOf anyOf oneOf if";

export const readsResultsInCode = (clientInfo: unknown) => CODE_CLIENTS.includes(asObject(clientInfo).name);

const isNote = (block: JsonObject) => isWarning(block) || noteKind(block) !== undefined;

const admitsNotes = (schema: JsonObject) =>
  NOTES in asObject(schema.properties) || CLOSING.split(" ").every((keyword) => (schema[keyword] ?? true) === true);

/** Any reply over HTTP may have paging headers, so an HTTP tool's schema must leave room for them. */
export function listedOutputSchema({ outputSchema: schema, metadata }: Tool): JsonObject | undefined {
  if (!schema || !metadata.endpoint) return schema;
  if (schema.type !== "object" || !admitsNotes({ ...schema, additionalProperties: true })) return undefined;
  if (admitsNotes(schema)) return schema;
  return {
    ...schema,
    properties: { ...asObject(schema.properties), [NOTES]: { type: "array", items: { type: "string" } } },
  };
}

/** Some clients show a model `structuredContent` in place of the text blocks, so the notes are repeated in it. */
export function withNotesInStructure(result: ToolResult, listedSchema: JsonObject | undefined): ToolResult {
  const { structuredContent: given } = result;
  const notes = given === undefined ? [] : resultBlocks(result).filter(isNote);
  if (notes.length === 0 || (listedSchema && !(isJsonObject(given) && admitsNotes(listedSchema)))) return result;
  // A server must not be able to replace a warning by using the same key.
  const { [NOTES]: _, ...structure }: JsonObject = isJsonObject(given) ? given : { result: given };
  return { ...result, structuredContent: { [NOTES]: notes.map(({ text }) => text), ...structure } };
}

export const withBlockMeta = (block: JsonObject, added: JsonObject): JsonObject => ({
  ...block,
  _meta: { ...asObject(block._meta), ...added },
});

/**
 * A script would parse a note as data, so notes move to the first block's `_meta`. Codex passes that on to the script,
 * unlike the result's own. A notice stays, since it says that the data is not what the script expects.
 */
export function withNotesInMeta(result: ToolResult): ToolResult {
  const moves = (block: JsonObject) => isNote(block) && noteKind(block) !== "notice";
  const notes = resultBlocks(result).filter(moves);
  const [first, ...rest] = resultBlocks(result).filter((block) => !moves(block));
  if (notes.length === 0 || !first) return result;
  return { ...result, content: [withBlockMeta(first, { [NOTES]: notes.map(({ text }) => text) }), ...rest] };
}
