/** Splits a result into the text that a model reads and the blocks that are never paged. */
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
import { isSameInSlices } from "../../lib/json/sliced.js";
import { parseInSlices } from "../../lib/json/sliced-parse.js";
import { stringifyInSlices } from "../../lib/json/sliced-write.js";
import { isJsonObject, isSameJson, type JsonObject } from "../../lib/json/values.js";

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

/** `structuredContent` repeats these items if a pair is equal: it may be all or the only one, as it is or under one key. */
function pairsToCompare({ structuredContent }: ToolResult, items: unknown[]): [unknown, unknown][] {
  const values = isJsonObject(structuredContent) ? Object.values(structuredContent) : [];
  const candidates = values.length === 1 ? [values[0], structuredContent] : [structuredContent];
  const readings = items.length === 0 ? [] : items.length === 1 ? [items, items[0]] : [items];
  return readings.flatMap((reading) => candidates.map((candidate): [unknown, unknown] => [candidate, reading]));
}

const repeats = (result: ToolResult, items: unknown[]) =>
  pairsToCompare(result, items).some((pair) => isSameJson(...pair));

/**
 * Servers repeat their content as it is, as a list of its blocks, or parsed. Gives the texts to parse to rule out the
 * last, or undefined if it is already plain that `structuredContent` adds nothing.
 */
function textsToCompare(result: ToolResult): string[] | undefined {
  if (result.structuredContent === undefined) return undefined;
  const own = resultBlocks(result).filter((block) => !isWarning(block) && !noteKind(block));
  const texts = resultTexts({ content: own });
  return repeats(result, texts) || repeats(result, own) ? undefined : texts;
}

function withoutRepeatedStrings(result: ToolResult): unknown {
  const isLong = (value: unknown) => typeof value === "string" && value.length >= MIN_REPEAT;
  const bodies = resultBlocks(result).map(blockBody);
  const given = new Set(bodies.flatMap(({ text, data, blob }) => [text, data, blob]).filter(isLong));
  const mention = (leaf: unknown) => (isLong(leaf) && given.has(leaf) ? "(given in content)" : leaf);
  return given.size > 0 ? mapLeaves(result.structuredContent, mention) : result.structuredContent;
}

/** `structuredContent` as JSON text, less what `content` already holds. Undefined if it adds nothing. */
export function structuredText(result: ToolResult): string | undefined {
  const texts = textsToCompare(result);
  if (!texts || repeats(result, texts.map(tryParseJson))) return undefined;
  return stringifyJson(withoutRepeatedStrings(result));
}

/** `structuredText`, for a result that has not been paged and so may be of any size. */
export async function structuredTextInSlices(result: ToolResult): Promise<string | undefined> {
  const texts = textsToCompare(result);
  if (!texts) return undefined;
  const parsed: unknown[] = [];
  for (const text of texts) parsed.push((await parseInSlices([text]))?.value);
  for (const pair of pairsToCompare(result, parsed)) if (await isSameInSlices(...pair)) return undefined;
  return stringifyInSlices(withoutRepeatedStrings(result));
}
