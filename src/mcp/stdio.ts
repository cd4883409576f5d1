/** MCP on stdio, for the one client that launched the gateway. */
import type { Readable, Writable } from "node:stream";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  INVALID_REQUEST,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PARSE_ERROR,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Caller } from "../domain/caller.js";
import type { ClientHello } from "../domain/invocation.js";
import type { Gateway } from "../gateway.js";
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";
import { LIMITS } from "../lib/limits.js";
import { LineTransport } from "../lib/transport/line-transport.js";
import { createCallShortcut } from "./call-shortcut.js";
import { SuspendedRequests } from "./exchange.js";
import { gatewaySurface } from "./gateway-surface.js";
import { asProtocolError } from "./methods.js";
import { createMcpSession, type McpSession } from "./session.js";

/** A script may write its requests and close the pipe at once. It gets the answers that come within this time. */
const LAST_ANSWERS_MS = 3_000;

/** The stdio connection to the gateway's own client. */
class StdioTransport extends LineTransport {
  #markEnded = () => {};
  readonly ended = new Promise<void>((resolve) => {
    this.#markEnded = resolve;
  });
  readonly #unanswered = new Set<unknown>();
  #closeTimer: NodeJS.Timeout | undefined;

  constructor(input: Readable, output: Writable) {
    super(input, output, LIMITS.requestBytes);
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const sent = super.send(message);
    if (!("method" in message)) this.#settle(message.id);
    return sent;
  }

  override async close(): Promise<void> {
    clearTimeout(this.#closeTimer);
    await super.close();
    this.#markEnded();
  }

  protected override receive(message: JsonObject): void {
    const { jsonrpc, id, method, params } = message;
    const wellFormed =
      jsonrpc === "2.0" &&
      (params === undefined || isJsonObject(params)) &&
      (typeof method === "string" || "result" in message || "error" in message);
    if (!wellFormed) {
      this.#refuse(id, INVALID_REQUEST, "This is not a JSON-RPC 2.0 message.");
      return;
    }
    if (method === "notifications/cancelled") this.#settle(params?.requestId);
    else if (method !== undefined && id !== undefined && method !== "subscriptions/listen") this.#unanswered.add(id);
    this.onmessage?.(message as JSONRPCMessage);
  }

  protected override receiveUnreadable(_line: string | undefined, fault: string): void {
    this.#refuse(undefined, PARSE_ERROR, `Each line must be one JSON object. This one is ${fault}.`);
  }

  protected override inputEnded(): void {
    this.#closeTimer ??= setTimeout(() => void this.close(), this.#unanswered.size > 0 ? LAST_ANSWERS_MS : 0);
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#closeTimer && this.#unanswered.size === 0) void this.close();
  }

  #refuse(id: unknown, code: number, message: string): void {
    const known = typeof id === "string" || typeof id === "number";
    this.send({ jsonrpc: "2.0", ...(known && { id }), error: { code, message } }).catch(() => {});
  }
}

/** What a client says of itself: in `initialize` if it is legacy, and with every request if it is modern. */
function helloIn({ method, params }: JSONRPCRequest): ClientHello {
  const meta = asObject(params?._meta);
  const { clientInfo, capabilities }: JsonObject =
    method === "initialize"
      ? asObject(params)
      : { clientInfo: meta[CLIENT_INFO_META_KEY], capabilities: meta[CLIENT_CAPABILITIES_META_KEY] };
  return { clientInfo: isJsonObject(clientInfo) ? clientInfo : undefined, capabilities: asObject(capabilities) };
}

/** Holds back a client's opening request, and all that follows it, until `prepare` has run. A failure is its answer. */
function afterPreparing(
  prepare: (hello: ClientHello) => Promise<void>,
  transport: StdioTransport,
  route: (message: JSONRPCMessage) => void,
) {
  let isPrepared = false;
  let held = 0;
  let last = Promise.resolve();
  const opens = (message: JSONRPCMessage): message is JSONRPCRequest =>
    "method" in message &&
    "id" in message &&
    (message.method === "initialize" || (!isPrepared && message.method !== "ping"));

  async function admit(message: JSONRPCMessage): Promise<void> {
    if (!opens(message)) return route(message);
    try {
      await prepare(helloIn(message));
    } catch (cause) {
      const { code, message: text, data } = asProtocolError(cause);
      return transport.send({ jsonrpc: "2.0", id: message.id, error: { code, message: text, data } });
    }
    isPrepared = true;
    route(message);
  }

  return (message: JSONRPCMessage) => {
    if (held === 0 && !opens(message)) return route(message);
    held++;
    const done = () => void held--;
    last = last.then(() => admit(message)).then(done, done);
  };
}

/** Serves one client, in whichever era it opens with. Resolves when the client has gone. */
export function serveMcpOnStdio(
  gateway: Gateway,
  caller: Caller,
  { stdin, stdout }: { stdin: Readable; stdout: Writable } = process,
  surface = gatewaySurface(gateway),
): Promise<void> {
  const transport = new StdioTransport(stdin, stdout);
  const suspended = new SuspendedRequests();
  let session: McpSession | undefined;
  serveStdio(
    ({ era }) => {
      session = createMcpSession({ gateway, surface, caller, era, suspended });
      return session.server;
    },
    { transport },
  );

  const shortcut = createCallShortcut(transport);
  const dispatch = transport.onmessage;
  function route(message: JSONRPCMessage): void {
    if (session && shortcut.take(message, session)) return;
    dispatch?.(message);
    if (!("method" in message)) return;
    if (message.method === "notifications/cancelled")
      session?.subscriptions.closeStream(message.params?.requestId ?? null);
    if (message.method !== "subscriptions/listen" || !("id" in message)) return;
    // If this is the client's first message, the SDK has yet to make the session.
    setImmediate(() => void session?.subscriptions.openStream(message, message.id));
  }
  transport.onmessage = surface.prepare
    ? afterPreparing(surface.prepare.bind(surface, caller), transport, route)
    : route;
  return transport.ended.then(shortcut.cancelAll);
}
