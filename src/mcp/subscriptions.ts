import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { type Caller, callerRightsKey } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject } from "../lib/json/values.js";
import { watchLists } from "./list-watch.js";

/** The resources that one client, or one endpoint's clients, have subscribed to. Each is subscribed to once upstream. */
export class ResourceSubscriptions {
  private readonly watched = new Map<string, { holders: Set<unknown>; subscription: Promise<() => void> }>();

  constructor(
    private readonly gateway: Pick<Gateway, "promptsAndResources">,
    private readonly caller: Caller,
    private readonly onUpdate: (uri: string) => void,
  ) {}

  /** `holder` stands for the listen stream that wants it. A legacy client has none. */
  async add(uri: string, holder?: unknown): Promise<void> {
    const entry = this.watched.get(uri) ?? {
      holders: new Set(),
      subscription: this.gateway.promptsAndResources.subscribe(this.caller, uri, this.onUpdate),
    };
    this.watched.set(uri, entry);
    entry.holders.add(holder);
    await entry.subscription.catch((error: unknown) => {
      if (this.watched.get(uri) === entry) this.watched.delete(uri);
      throw error;
    });
  }

  remove(uri: string, holder?: unknown): void {
    const entry = this.watched.get(uri);
    if (entry?.holders.delete(holder) && entry.holders.size === 0) this.end(uri);
  }

  /** The SDK serves listen streams itself, so their resources are picked up as the request goes by. */
  async addFromListen(message: unknown, holder: unknown): Promise<void> {
    if (!isJsonObject(message) || message.method !== "subscriptions/listen" || !isJsonObject(message.params)) return;
    const { notifications } = message.params;
    const uris =
      isJsonObject(notifications) && Array.isArray(notifications.resourceSubscriptions)
        ? notifications.resourceSubscriptions
        : [];
    await Promise.allSettled(uris.map((uri) => this.add(String(uri), holder)));
  }

  release(holder: unknown): void {
    for (const uri of this.watched.keys()) this.remove(uri, holder);
  }

  close(): void {
    for (const uri of this.watched.keys()) this.end(uri);
  }

  private end(uri: string): void {
    this.watched.get(uri)?.subscription.then(
      (unsubscribe) => unsubscribe(),
      () => {},
    );
    this.watched.delete(uri);
  }
}

const MAX_LISTENING_CALLERS = 1_024;

interface Listener {
  handler: McpHttpHandler;
  resources: ResourceSubscriptions;
  streams: Set<unknown>;
  close(): Promise<void>;
}

/**
 * The listen streams of modern HTTP clients. A handler tells all of its streams of every change, so each caller has a
 * handler of their own, and hears only of what they may see.
 */
export function createListenStreams(gateway: Gateway, createHandler: () => McpHttpHandler) {
  const listeners = new Map<string, Listener>();

  function open(caller: Caller): Listener {
    const handler = createHandler();
    const stopWatching = watchLists(gateway, caller, (list) => handler.notify[`${list}Changed`]());
    const resources = new ResourceSubscriptions(gateway, caller, (uri) => handler.notify.resourceUpdated(uri));
    function close(): Promise<void> {
      listeners.delete(callerRightsKey(caller));
      stopWatching();
      resources.close();
      return handler.close();
    }
    return { handler, resources, streams: new Set(), close };
  }

  return {
    /** Gives the handler for a listen request, or none if too many callers are listening. */
    async join(caller: Caller, message: unknown): Promise<McpHttpHandler | undefined> {
      const key = callerRightsKey(caller);
      if (!listeners.has(key) && listeners.size >= MAX_LISTENING_CALLERS) return undefined;
      const listener = listeners.get(key) ?? open(caller);
      listeners.set(key, listener);
      listener.streams.add(message);
      await listener.resources.addFromListen(message, message);
      return listener.handler;
    },

    leave(caller: Caller, message: unknown): void {
      const listener = listeners.get(callerRightsKey(caller));
      if (!listener?.streams.delete(message)) return;
      listener.resources.release(message);
      if (listener.streams.size === 0) void listener.close();
    },

    close: () => Promise.all([...listeners.values()].map((listener) => listener.close())),
  };
}
