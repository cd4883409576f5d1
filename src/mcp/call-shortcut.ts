import type { JSONRPCMessage, RequestId, Transport } from "@modelcontextprotocol/server";
import { isJsonObject } from "../lib/json/values.js";
import type { LegacyContext } from "./legacy-peer.js";
import { asProtocolError } from "./methods.js";
import type { McpSession } from "./session.js";

/**
 * Takes a legacy stdio client's tool calls straight to the session. The SDK's dispatch tries each message against
 * several schemas, twice over, which costs about as much as all of the gateway's own work on a call.
 */
export class CallShortcut {
  private readonly running = new Map<unknown, AbortController>();

  constructor(private readonly transport: Pick<Transport, "send">) {}

  /** Says whether the message was taken. */
  take(message: JSONRPCMessage, session: McpSession): boolean {
    if (!("method" in message)) return false;
    const { method, params = {} } = message;
    if (method === "notifications/cancelled") this.running.get(params.requestId)?.abort();
    if (method !== "tools/call" || !("id" in message) || !session.initialised()) return false;

    const stop = new AbortController();
    this.running.set(message.id, stop);
    const context: LegacyContext = {
      mcpReq: {
        id: message.id,
        method,
        signal: stop.signal,
        _meta: isJsonObject(params._meta) ? params._meta : undefined,
        notify: (notification) => this.transport.send({ jsonrpc: "2.0", ...notification }),
      },
    };
    void this.answer(message.id, stop.signal, session.serveLegacy(params, context));
    return true;
  }

  cancelAll(): void {
    for (const stop of this.running.values()) stop.abort();
  }

  private async answer(id: RequestId, signal: AbortSignal, work: ReturnType<McpSession["serveLegacy"]>): Promise<void> {
    try {
      const result = await work;
      if (!signal.aborted) await this.transport.send({ jsonrpc: "2.0", id, result });
    } catch (cause) {
      const { code, message, data } = asProtocolError(cause);
      if (!signal.aborted)
        await this.transport.send({ jsonrpc: "2.0", id, error: { code, message, data } }).catch(() => {});
    } finally {
      this.running.delete(id);
    }
  }
}
