/** Splits a result into the text that a model reads and the blocks that are never paged. */
import { isDeepStrictEqual } from "node:util";
import {
  blockBody,
  blockText,
  isWarning,
  noteKind,
  resultBlocks,
  resultTexts,
  type ToolResult,
} from "../../domain/result.js";
import { mapLeaves, stringifyJson, tryParseJson } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

/** A shorter string costs no more than a mention of it. */
const MIN_REPEAT = 100;
/** A few links are attachments. Many are a listing, which can be too large like any other. */
const MAX_LINKS = 20;
/** Any server can mark a block as a note, so only this many characters of notes escape paging. */
const MAX_NOTES_LENGTH = 8000;

/** What a model reads as text, in order, and the blocks that are never paged. */
export function splitContent(result: ToolResult): { texts: string[]; others: JsonObject[] } {
  const blocks = resultBlocks(result);
  const listing = blocks.length > MAX_LINKS && blocks.filter(({ type }) => type === "resource_link").length > MAX_LINKS;
  const texts: string[] = [];
  const others: JsonObject[] = [];
  let notesLength = 0;
  for (const block of blocks) {
    const text = listing && block.type === "resource_link" ? stringifyJson(block) : blockText(block);
    const isNote = text !== undefined && noteKind(block) !== undefined;
    if (isNote) notesLength += stringifyJson(block).length;
    if (text === undefined || (isNote && notesLength <= MAX_NOTES_LENGTH)) others.push(block);
    else if (block.type === "resource") texts.push(`Resource ${blockBody(block).uri}:`, text);
    else texts.push(text);
  }
  return { texts, others };
}

/** Servers repeat their content as it is, parsed, or as a list of its blocks, and often under one key. */
function repeatsContent(structured: unknown, result: ToolResult): boolean {
  const values = isJsonObject(structured) ? Object.values(structured) : [];
  const candidates = values.length === 1 ? [values[0], structured] : [structured];
  const among = (reading: unknown) => candidates.some((candidate) => isDeepStrictEqual(candidate, reading));
  const matches = (items: unknown[]) => items.length > 0 && (among(items) || (items.length === 1 && among(items[0])));
  const own = resultBlocks(result).filter((block) => !isWarning(block) && !noteKind(block));
  const texts = resultTexts({ content: own });
  return matches(texts) || matches(own) || matches(texts.map(tryParseJson));
}

/** `structuredContent` as JSON text, less what `content` already holds. Undefined if it adds nothing. */
export function structuredText(result: ToolResult): string | undefined {
  const { structuredContent } = result;
  if (structuredContent === undefined || repeatsContent(structuredContent, result)) return undefined;
  const isLong = (value: unknown) => typeof value === "string" && value.length >= MIN_REPEAT;
  const bodies = resultBlocks(result).map(blockBody);
  const given = new Set(bodies.flatMap(({ text, data, blob }) => [text, data, blob]).filter(isLong));
  return stringifyJson(mapLeaves(structuredContent, (leaf) => (given.has(leaf) ? "(given in content)" : leaf)));
}
