import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { CallShortcut } from "./call-shortcut.js";
import { ClientPipes } from "./client-pipes.js";
import { Parking } from "./parking.js";
import { createMcpSession, type McpSession } from "./server.js";

/** Serves one client, in whichever era it opens with. Resolves when the client has gone. */
export function serveMcpOnStdio(gateway: Gateway, caller: Caller): Promise<void> {
  const transport = new ClientPipes(process.stdin, process.stdout);
  const parking = new Parking();
  let session: McpSession | undefined;
  serveStdio(
    ({ era }) => {
      session = createMcpSession({ gateway, caller, era, parking });
      return session.server;
    },
    { transport },
  );

  const shortcut = new CallShortcut(transport);
  const dispatch = transport.onmessage;
  transport.onmessage = (message) => {
    if (session && shortcut.take(message, session)) return;
    dispatch?.(message);
    if (!("method" in message)) return;
    if (message.method === "notifications/cancelled") session?.resources.release(message.params?.requestId ?? null);
    if (message.method !== "subscriptions/listen" || !("id" in message)) return;
    // As a client's first message, this has yet to bring the session into being.
    setImmediate(() => {
      session?.watch();
      void session?.resources.addFromListen(message, message.id);
    });
  };
  return transport.ended.then(() => shortcut.cancelAll());
}
