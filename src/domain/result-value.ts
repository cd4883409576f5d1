/** What `await tools.ID()` gives in a script. A hit's `returns` describes the same value. */
import { tryParseJson } from "../lib/json/exact.js";
import { SLICE_CHARACTERS } from "../lib/json/sliced.js";
import { parseInSlices } from "../lib/json/sliced-parse.js";
import { asObject, type JsonObject } from "../lib/json/values.js";
import { blockText, isWarning, noteKind, resultBlocks, type ToolResult } from "./result.js";

/** The texts that the tool itself gave, without the gateway's notes and warnings. */
export const ownTexts = (result: ToolResult): string[] =>
  resultBlocks(result).flatMap((block) => (noteKind(block) === undefined ? (blockText(block) ?? []) : []));

const ownBlocks = (result: ToolResult): JsonObject[] =>
  resultBlocks(result).filter((block) => !isWarning(block) && noteKind(block) === undefined);

/** The blocks that no text can stand for: images, audio, files and links. */
export const mediaBlocks = (result: ToolResult): JsonObject[] =>
  ownBlocks(result).filter((block) => blockText(block) === undefined);

/** Numbers as no JSON encoder writes them, such as the version 3.10 or the commit 1234567e10. */
const LOOKS_LIKE_A_NUMBER = /^\s*-?\d+(?:\.\d+0|(?:\.\d+)?[eE]\d+)\s*$/;

/** Undefined unless the text is JSON. */
export const parseResultText = (text: string): unknown =>
  LOOKS_LIKE_A_NUMBER.test(text) ? undefined : tryParseJson(text);

/**
 * The structured content, else the parsed JSON, else the text. A result that has more than text is its list of blocks.
 * Long numbers are marked, as by `parseJson`.
 */
export function resultValue(result: ToolResult): unknown {
  const texts = ownTexts(result);
  return valueBesideTexts(result) ?? valueOfTexts(texts, texts.map(parseResultText));
}

/** `resultValue`, for a result of any size. */
export async function resultValueInSlices(result: ToolResult): Promise<unknown> {
  const texts = ownTexts(result);
  const parse = async (text: string) =>
    text.length > SLICE_CHARACTERS ? (await parseInSlices([text]))?.value : parseResultText(text);
  return valueBesideTexts(result) ?? valueOfTexts(texts, await Promise.all(texts.map(parse)));
}

const valueBesideTexts = (result: ToolResult): unknown =>
  result.structuredContent ?? (mediaBlocks(result).length > 0 ? ownBlocks(result) : undefined);

function valueOfTexts(texts: string[], values: unknown[]): unknown {
  if (values.length === 1 && values[0] !== undefined) return values[0];
  // Python's MCP SDK sends a list as a block for each item.
  if (values.length > 1 && values.every((value) => typeof value === "object")) return values;
  return texts.join("\n");
}

/** Whether the structured content is only the result's text under one key, as servers that must give an object send it. */
export function wrapsText(result: ToolResult): boolean {
  const values = Object.values(asObject(result.structuredContent));
  return values.length === 1 && typeof values[0] === "string" && values[0] === ownTexts(result).join("\n");
}
