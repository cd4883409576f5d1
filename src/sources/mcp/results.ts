import { SERVER_INFO_META_KEY } from "@modelcontextprotocol/client";
import type { ToolResult } from "../../domain/result.js";
import { textBlock } from "../../domain/result.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

/** A result less what belongs to this hop alone: the gateway is the server that its client talks to, and says so itself. */
export function withoutEnvelope({ _meta, resultType: _type, ...result }: JsonObject): JsonObject {
  const { [SERVER_INFO_META_KEY]: _server, ...meta } = isJsonObject(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...result, _meta: meta } : result;
}

function asBlock(item: unknown): JsonObject {
  return isJsonObject(item) && typeof item.type === "string"
    ? item
    : textBlock(typeof item === "string" ? item : stringifyJson(item));
}

/** Content that is not a list of blocks would make a client reject the result, so it is passed on as text. */
export function asToolResult(result: JsonObject): ToolResult {
  return { ...result, content: [result.content ?? []].flat().map(asBlock) };
}

/** The resources that a tool's result or a prompt links to or embeds. */
export function linksIn({ content, messages }: JsonObject): string[] {
  const blocks = Array.isArray(messages)
    ? messages.map((message) => isJsonObject(message) && message.content)
    : [content].flat();
  return blocks.flatMap((block) => {
    const uri = isJsonObject(block) && (isJsonObject(block.resource) ? block.resource.uri : block.uri);
    return typeof uri === "string" ? uri : [];
  });
}
