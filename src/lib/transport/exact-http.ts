/**
 * Rewrites the HTTP bodies of the SDK's transports, to keep every digit of a number and to enforce the limits on
 * answers.
 */

import { setImmediate } from "node:timers/promises";
import { protectNumbers, restoreNumbers, stringifyJson } from "../json/exact.js";
import { SLICE_CHARACTERS } from "../json/sliced.js";
import { parseInSlices, parseWhole } from "../json/sliced-parse.js";
import { asObject, isJsonObject, type JsonObject } from "../json/values.js";
import { LIMITS, overSize } from "../limits.js";
import { asEvent, type BodyPart, readParts } from "./http-messages.js";
import { splitStrayOutput } from "./stray-output.js";
import { EnvelopeScanner, failedAnswer, nestingFault, syntaxFault } from "./unreadable.js";

/** Takes results as soon as they are parsed, which spares the SDK parsing them again, and in one step. */
export interface ResultTaker {
  wants(id: unknown): boolean;
  take(answer: JsonObject): void;
}

/** A request of any size has its id within its first slice. */
const requestId = (request: string | undefined) => {
  const { id, kind } = new EnvelopeScanner().scan(Buffer.from(request?.slice(0, SLICE_CHARACTERS) ?? ""));
  return kind === "request" ? id : undefined;
};

/** Gives the text that the SDK gets in place of each message in one response. */
function createRewriter(request: string | undefined, results: ResultTaker | undefined) {
  let isFirst = true;

  async function rewriteParsed(message: JsonObject, texts: string[]): Promise<string> {
    const { jsonrpc, id, result, error } = message;
    if (jsonrpc === "2.0" && isJsonObject(result) && results?.wants(id)) {
      // The SDK reads the earlier messages within a turn, and they must stay ahead.
      if (!isFirst) await setImmediate();
      results.take(message);
      // The caller's reply goes first. The SDK need only learn that the stream had its answer.
      await setImmediate();
      return JSON.stringify({ jsonrpc, id, result: {} });
    }
    // An error in the response to a request is its answer. Servers that refuse a session give it a null or made-up id.
    const ownId = isJsonObject(error) ? requestId(request) : undefined;
    if (ownId === undefined || ownId === id) return protectNumbers(texts.join(""));
    return protectNumbers(stringifyJson({ jsonrpc: "2.0", id: ownId, error }));
  }

  /** The SDK drops an event that it can't parse, which would leave the call waiting. */
  async function rewrite(texts: string[]): Promise<string> {
    let fault: string | undefined;
    try {
      const parsed = (await parseInSlices(texts)) ?? parseWhole(texts.join(""));
      fault = nestingFault(parsed);
      if (!fault) return await rewriteParsed(asObject(parsed.value), texts);
    } catch (error) {
      // Such as a warning that PHP printed before the answer.
      const text = texts.join("");
      const [only, ...others] = splitStrayOutput(text).messages;
      if (only && others.length === 0 && only !== text.trim()) return await rewrite([only]);
      fault = syntaxFault(error);
    } finally {
      isFirst = false;
    }
    const text = texts.join("");
    const { id, kind } = new EnvelopeScanner().scan(Buffer.from(text));
    return kind === "answer" && id !== undefined ? JSON.stringify(failedAnswer(id, fault)) : protectNumbers(text);
  }
  return rewrite;
}

function overlongAnswer(request: string | undefined): string {
  const fault = overSize(LIMITS.upstreamMessageBytes);
  const id = requestId(request);
  if (id === undefined) throw new Error(`A message is ${fault}.`);
  return JSON.stringify(failedAnswer(id, fault));
}

function rewriteBody(response: Response, request: string | undefined, results: ResultTaker | undefined): Response {
  if (!response.body) return response;
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  const isStream = type.includes("text/event-stream");
  const mayAnswer = response.status !== 202 && (isStream || type.includes("application/json"));
  const reader = response.body.getReader();
  const parts = readParts(reader, isStream);
  const rewrite = createRewriter(request, mayAnswer ? results : undefined);

  async function rewritePart(part: BodyPart): Promise<string> {
    if (part.kind === "other") return part.text;
    const message = part.kind === "message" ? await rewrite(part.texts) : overlongAnswer(request);
    return isStream ? asEvent(message) : message;
  }

  const body = new ReadableStream<Uint8Array>({
    async pull(sink) {
      const { done, value } = await parts.next();
      if (done) sink.close();
      else sink.enqueue(Buffer.from(await rewritePart(value)));
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, response);
}

/** For the SDK's client transports. */
export async function exactFetch(
  send: (url: string | URL, init?: RequestInit) => Promise<Response>,
  results: ResultTaker | undefined,
  url: string | URL,
  init?: RequestInit,
): Promise<Response> {
  const body = typeof init?.body === "string" ? restoreNumbers(init.body) : undefined;
  const response = await send(url, body === undefined ? init : { ...init, body });
  return response.ok ? rewriteBody(response, body, results) : response;
}
