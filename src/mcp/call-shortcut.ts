/**
 * Takes a legacy stdio client's tool calls straight to its session. The SDK's dispatch tries each message against
 * several schemas, twice over, which costs about as much as all of the gateway's own work on a call.
 */
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../lib/json/values.js";
import type { RequestContext } from "./legacy-peer.js";
import { asProtocolError } from "./methods.js";
import type { McpSession } from "./session.js";

export function createCallShortcut(transport: Pick<Transport, "send">) {
  const running = new Map<unknown, AbortController>();
  return {
    /** Says whether the message was taken. */
    take(message: JSONRPCMessage, { server, surface, answerDirectly }: McpSession): boolean {
      if (!("method" in message)) return false;
      const { method, params = {} } = message;
      if (method === "notifications/cancelled") running.get(params.requestId)?.abort();
      const isInitialised = server.getClientVersion() !== undefined;
      // Under a server's own name all requests come this way, since the SDK would change some of its error codes.
      const isTaken = surface.ownName ? Object.hasOwn(surface.methods, method) : method === "tools/call";
      const answer = isTaken && surface.methods[method];
      if (!answer || !("id" in message) || !answerDirectly || !isInitialised) return false;

      const { id } = message;
      const stop = new AbortController();
      running.set(id, stop);
      const mcpReq: RequestContext["mcpReq"] = {
        id,
        method,
        signal: stop.signal,
        _meta: asObject(params._meta),
        notify: (notification) => transport.send({ jsonrpc: "2.0", ...notification }),
      };
      const reply = async (
        body: { result: JsonObject } | { error: { code: number; message: string; data: unknown } },
      ) => {
        if (!stop.signal.aborted) await transport.send({ jsonrpc: "2.0", id, ...body });
      };
      answerDirectly(answer, params, { mcpReq })
        .then((result) => reply({ result }))
        .catch((cause: unknown) => {
          const { code, message, data } = asProtocolError(cause);
          return reply({ error: { code, message, data } }).catch(() => {});
        })
        .finally(() => running.delete(id));
      return true;
    },

    cancelAll(): void {
      for (const stop of running.values()) stop.abort();
    },
  };
}
