/** Reads an HTTP reply, and turns it into a tool result. */
import { STATUS_CODES } from "node:http";
import { MIMEType } from "node:util";
import type { ToolResult } from "../../domain/result.js";
import { textBlock } from "../../domain/result.js";
import { createPacer } from "../../lib/async.js";
import { GatewayError } from "../../lib/errors.js";
import { decodedSlices } from "../../lib/json/sliced.js";
import { parseInSlices } from "../../lib/json/sliced-parse.js";
import { stringifyInSlices } from "../../lib/json/sliced-write.js";
import type { JsonObject } from "../../lib/json/values.js";
import { overSize } from "../../lib/limits.js";
import { headerNote } from "../paging-headers.js";

const TEXTUAL = /^text\/|[/+](json|xml|yaml)$|^application\/(javascript|x-ndjson|x-yaml|x-www-form-urlencoded)$/;
/** The formats that models take. Any other picture would fail the client's next request. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

export const isJsonType = (type: string) => /[/+]json\s*(;|$)/i.test(type);
export const isTextType = (type: string) => TEXTUAL.test(parseMediaType(type)?.essence ?? "");
export const statusLine = (status: number) => `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();

function parseMediaType(header: string | null): MIMEType | undefined {
  try {
    return new MIMEType(header ?? "");
  } catch {
    return undefined;
  }
}

/** The reply with its whole body in memory. The limit counts what is left once it is decompressed. */
export async function buffered(response: Response, limit: number): Promise<Response> {
  if (!response.body) return response;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > limit) throw new GatewayError("upstream_failed", `The reply is ${overSize(limit)}.`);
    chunks.push(chunk);
  }
  // Given a buffer, `Response` would copy it.
  const body = new ReadableStream<Uint8Array>({
    start(sink) {
      for (const chunk of chunks) sink.enqueue(chunk);
      sink.close();
    },
  });
  return new Response(body, { status: response.status, headers: response.headers });
}

/** Undefined if the bytes are not text. Many types are text without saying so. */
async function decode(bytes: Buffer, type: MIMEType | undefined): Promise<string | undefined> {
  const declared = TEXTUAL.test(type?.essence ?? "");
  try {
    const decoder = new TextDecoder(type?.params.get("charset") ?? "utf-8", { fatal: !declared });
    const pace = createPacer();
    let text = "";
    for (const slice of decodedSlices([bytes], decoder)) {
      text += slice;
      await pace();
    }
    return declared || !(text.includes("\0") || /^(image|audio|video)\/|\/pdf$/.test(type?.essence ?? ""))
      ? text
      : undefined;
  } catch {
    return declared ? bytes.toString() : undefined;
  }
}

async function parseStructure(text: string): Promise<object | undefined> {
  const { value, isTooDeep } = (await parseInSlices([text])) ?? {};
  return typeof value === "object" && value && !isTooDeep ? value : undefined;
}

function binaryBlock(bytes: Buffer, mimeType: string, url: URL): JsonObject {
  const data = bytes.toString("base64");
  if (PICTURE.test(mimeType)) return { type: "image", data, mimeType };
  if (mimeType.startsWith("audio/")) return { type: "audio", data, mimeType };
  // Without the host, which is the operator's business, or the query, which may hold a key.
  return { type: "resource", resource: { uri: `reply:${url.pathname}`, mimeType, blob: data } };
}

/** An HTTP reply as an MCP result. Any status from 400 up makes it an error. */
export async function toToolResult(response: Response, url: URL, remarks: string[]): Promise<ToolResult> {
  const { status, headers } = response;
  const bytes = Buffer.from(await response.arrayBuffer());
  const type = parseMediaType(headers.get("content-type"));
  const text = await decode(bytes, type);
  const structure = text && /^\s*[[{]/.test(text) ? await parseStructure(text) : undefined;
  const isJson = structure !== undefined && (!type || isJsonType(type.essence));
  const shown = isJson ? await stringifyInSlices(structure) : text;
  if (status >= 400) {
    return { content: [textBlock([statusLine(status), shown, ...remarks].filter(Boolean).join("\n"))], isError: true };
  }

  const body =
    shown === undefined ? binaryBlock(bytes, type?.essence ?? "application/octet-stream", url) : textBlock(shown);
  if (bytes.length === 0) return { content: [textBlock(statusLine(status)), ...headerNote(headers, remarks)] };
  const isPartial = status === 202 || status === 206 || status >= 300;
  return {
    content: [body, ...headerNote(headers, isPartial ? [statusLine(status), ...remarks] : remarks)],
    ...(isJson && { structuredContent: structure }),
  };
}
