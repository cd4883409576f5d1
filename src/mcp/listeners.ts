import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { type Caller, callerWithRights } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { watchLists } from "./list-watch.js";
import { ResourceWatch } from "./resource-watch.js";

const MAX_LISTENING_CALLERS = 1_024;

interface Listener {
  handler: McpHttpHandler;
  resources: ResourceWatch;
  streams: Set<unknown>;
  close(): Promise<void>;
}

/**
 * The listen streams of modern HTTP clients. A handler tells all of its streams of every change, so each caller has a
 * handler of their own, and hears only of what they may see.
 */
export function createListeners(gateway: Gateway, createHandler: () => McpHttpHandler) {
  const listeners = new Map<string, Listener>();

  function open(caller: Caller): Listener {
    const handler = createHandler();
    const stopWatching = watchLists(gateway, caller, (list) => handler.notify[`${list}Changed`]());
    const resources = new ResourceWatch(gateway, caller, (uri) => handler.notify.resourceUpdated(uri));
    function close(): Promise<void> {
      listeners.delete(callerWithRights(caller));
      stopWatching();
      resources.close();
      return handler.close();
    }
    return { handler, resources, streams: new Set(), close };
  }

  return {
    /** Gives the handler for a listen request, or none if too many callers are listening. */
    async join(caller: Caller, message: unknown): Promise<McpHttpHandler | undefined> {
      const key = callerWithRights(caller);
      if (!listeners.has(key) && listeners.size >= MAX_LISTENING_CALLERS) return undefined;
      const listener = listeners.get(key) ?? open(caller);
      listeners.set(key, listener);
      listener.streams.add(message);
      await listener.resources.addFromListen(message, message);
      return listener.handler;
    },

    leave(caller: Caller, message: unknown): void {
      const listener = listeners.get(callerWithRights(caller));
      if (!listener?.streams.delete(message)) return;
      listener.resources.release(message);
      if (listener.streams.size === 0) void listener.close();
    },

    close: () => Promise.all([...listeners.values()].map((listener) => listener.close())),
  };
}
