/**
 * Joins Node's requests and responses to the web ones of the SDK. The SDK's own adapter would serialise each parsed body
 * again, and each change to an answer would need another web stream, which costs more than the rest of a small call.
 */
import type { IncomingMessage, ServerResponse } from "node:http";
import { sum } from "../lib/collections.js";
import { Backlog } from "../lib/transport/backlog.js";
import { filledIn } from "./large-results.js";

/** It has no body, since the SDK is given the parsed one. Its signal fires if the client leaves before the answer ends. */
export function webRequest({ method, url, headers }: IncomingMessage, response: ServerResponse): Request {
  const left = new AbortController();
  whenClosed(response, () => response.writableEnded || left.abort());
  const request = new Request(`http://localhost${url}`, { method, signal: left.signal });
  for (const [name, value] of Object.entries(headers)) request.headers.set(name, String(value));
  return request;
}

/** Sends the answer to a request. Resolves when it has ended, or the client has left. */
export async function sendAnswer(answer: Response, request: Request, response: ServerResponse): Promise<void> {
  response.statusCode = answer.status;
  for (const [name, value] of answer.headers) response.setHeader(name, value);
  if (answer.body && answer.headers.get("content-type") === "text/event-stream") {
    await sendEvents(answer.body.getReader(), request, response);
    response.end();
    return;
  }
  const pieces = filledIn(await answer.text(), request);
  if (pieces.length > 1) response.setHeader("content-length", sum(pieces.map((piece) => Buffer.byteLength(piece))));
  response.end(writeAllButLast(pieces, response));
}

function writeAllButLast(pieces: (string | Buffer)[], response: ServerResponse): string | Buffer | undefined {
  for (const piece of pieces.slice(0, -1)) response.write(piece);
  return pieces.at(-1);
}

const utf8 = new TextDecoder();

/** The SDK queues a stream without limit, one event a chunk. This empties that queue into a bounded one. */
async function sendEvents(
  events: ReadableStreamDefaultReader<Uint8Array>,
  request: Request,
  response: ServerResponse,
): Promise<void> {
  // A session refuses a second stream until the first is cancelled, as when a client comes back with a renewed token.
  whenClosed(response, () => response.writableEnded || events.cancel().catch(() => {}));
  // Headers go out with the first bytes, which on a quiet stream would be its first keep-alive.
  if (response.req.method === "GET") response.write(": open\n\n");
  const backlog = new Backlog();
  for (let next = await events.read(); !next.done; next = await events.read()) {
    const event = utf8.decode(next.value);
    const onSent = backlog.admit(event, () => methodOfEvent(event));
    if (onSent) response.write(writeAllButLast(filledIn(event, request), response), onSent);
  }
}

function methodOfEvent(event: string): unknown {
  const data = /^data: ?(\{.*)$/m.exec(event)?.[1];
  return data && JSON.parse(data).method;
}

function whenClosed(response: ServerResponse, listener: () => void): void {
  if (response.destroyed) listener();
  else response.once("close", listener);
}
