/** A tool's result, and the blocks that the gateway adds to it. */
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";

/** An MCP tool result, with every key that its source gave it. */
export interface ToolResult extends JsonObject {
  content: JsonObject[];
  structuredContent?: unknown;
  isError?: boolean;
}

export const textBlock = (text: string): JsonObject => ({ type: "text", text });

/** What came with a reply beside its body, a doubt about the arguments, or a notice that bears on the data itself. */
type NoteKind = "reply" | "arguments" | "notice";

/** The gateway's own words after a result's content. They stay beside a preview, and reach every kind of client. */
export const noteBlock = (text: string, kind: NoteKind = "notice"): JsonObject => ({
  ...textBlock(text),
  _meta: { "toolcaddy/note": kind },
});

export const noteKind = (block: JsonObject): unknown =>
  block.type === "text" ? asObject(block._meta)["toolcaddy/note"] : undefined;

export interface CallProgress {
  progress: number;
  total?: number;
  message?: string;
}

/** Warning blocks are recognised by identity, so that no server can imitate one and have it escape paging. */
const warnings = new WeakSet<JsonObject>();

/** A block of the gateway's own, which stays beside a result's preview and each of its pages. */
export function warningBlock(text: string, _meta: JsonObject): JsonObject {
  const block = { type: "text", text, _meta };
  warnings.add(block);
  return block;
}

export const isWarning = (block: JsonObject): boolean => warnings.has(block);

export const resultBlocks = ({ content }: ToolResult): JsonObject[] =>
  Array.isArray(content) ? content.filter(isJsonObject) : [];

export const blockBody = (block: JsonObject) =>
  block.type === "resource" && isJsonObject(block.resource) ? block.resource : block;

export function blockText(block: JsonObject): string | undefined {
  if (isWarning(block)) return undefined;
  const { text } = blockBody(block);
  return (block.type === "text" || block.type === "resource") && typeof text === "string" ? text : undefined;
}

export const resultTexts = (result: ToolResult): string[] =>
  resultBlocks(result).flatMap((block) => blockText(block) ?? []);
