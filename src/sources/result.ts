import { type JsonObject, objectOf } from "../json/values.js";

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

export const noteKindOf = (block: JsonObject): unknown =>
  block.type === "text" ? objectOf(block._meta)["toolcaddy/note"] : undefined;

export interface CallProgress {
  progress: number;
  total?: number;
  message?: string;
}
