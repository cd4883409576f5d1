/** Tells clients when one of their lists, or a resource that they have subscribed to, has changed. */
import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { type Caller, callerRightsKey } from "../domain/caller.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { asArray, asObject } from "../lib/json/values.js";
import type { McpSurface } from "./methods.js";

const LISTS = ["tools", "prompts", "resources"] as const;
const MAX_LISTENING_CALLERS = 1_024;

interface Notifier {
  listChanged(list: (typeof LISTS)[number]): void;
  resourceUpdated(uri: string): void;
}

/** What one caller listens for. A resource is subscribed to once upstream, however many of their streams want it. */
export class Subscriptions {
  readonly #resources = new Map<string, { streams: Set<unknown>; subscription: Promise<() => void> }>();
  #stopWatchingLists: (() => void) | undefined;

  constructor(
    readonly surface: McpSurface,
    readonly caller: Caller,
    readonly notifier: Notifier,
  ) {}

  /** Most changes to the catalog leave a caller's lists as they were, and a needless notice costs a client its prompt cache. */
  watchLists(): void {
    if (this.#stopWatchingLists) return;
    let known = this.#fingerprintLists();
    this.#stopWatchingLists = this.surface.onChange(() => {
      const before = known;
      known = this.#fingerprintLists();
      for (const list of LISTS) if (before[list] !== known[list]) this.notifier.listChanged(list);
    });
  }

  /** `stream` stands for the listen stream that wants the resource. A legacy client has none. */
  async subscribe(uri: string, stream?: unknown): Promise<void> {
    const entry = this.#resources.get(uri) ?? {
      streams: new Set(),
      subscription: this.surface.promptsAndResources.subscribe(this.caller, uri, this.notifier.resourceUpdated),
    };
    this.#resources.set(uri, entry);
    entry.streams.add(stream);
    await entry.subscription.catch((error: unknown) => {
      if (this.#resources.get(uri) === entry) this.#resources.delete(uri);
      throw error;
    });
  }

  unsubscribe(uri: string, stream?: unknown): void {
    const entry = this.#resources.get(uri);
    if (entry?.streams.delete(stream) && entry.streams.size === 0) this.#end(uri);
  }

  /** The SDK serves a `subscriptions/listen` request itself, so what it asks for is picked up as it goes by. */
  async openStream(request: unknown, stream: unknown): Promise<void> {
    this.watchLists();
    const { resourceSubscriptions } = asObject(asObject(asObject(request).params).notifications);
    await Promise.allSettled(asArray(resourceSubscriptions).map((uri) => this.subscribe(String(uri), stream)));
  }

  closeStream(stream: unknown): void {
    for (const uri of this.#resources.keys()) this.unsubscribe(uri, stream);
  }

  close(): void {
    this.#stopWatchingLists?.();
    for (const uri of this.#resources.keys()) this.#end(uri);
  }

  #fingerprintLists() {
    const { prompts, resources, templates } = this.surface.promptsAndResources.current(this.caller);
    return {
      tools: fingerprintJson(this.surface.toolListState(this.caller)),
      prompts: fingerprintJson(prompts),
      resources: fingerprintJson([resources, templates]),
    };
  }

  #end(uri: string): void {
    this.#resources.get(uri)?.subscription.then(
      (unsubscribe) => unsubscribe(),
      () => {},
    );
    this.#resources.delete(uri);
  }
}

interface Listener {
  handler: McpHttpHandler;
  subscriptions: Subscriptions;
  streams: Set<unknown>;
  close(): Promise<void>;
}

/**
 * The listen streams of modern HTTP clients. A handler tells all of its streams of every change, so each caller has a
 * handler of their own, and hears only of what they may see.
 */
export function createListenStreams(surface: McpSurface, createHandler: () => McpHttpHandler) {
  const listeners = new Map<string, Listener>();

  function open(caller: Caller): Listener {
    const handler = createHandler();
    const subscriptions = new Subscriptions(surface, caller, {
      listChanged: (list) => handler.notify[`${list}Changed`](),
      resourceUpdated: (uri) => handler.notify.resourceUpdated(uri),
    });
    function close(): Promise<void> {
      listeners.delete(callerRightsKey(caller));
      subscriptions.close();
      return handler.close();
    }
    return { handler, subscriptions, streams: new Set(), close };
  }

  return {
    /** Gives the handler for a listen request, or none if too many callers are listening. */
    async join(caller: Caller, message: unknown): Promise<McpHttpHandler | undefined> {
      const key = callerRightsKey(caller);
      if (!listeners.has(key) && listeners.size >= MAX_LISTENING_CALLERS) return undefined;
      const listener = listeners.get(key) ?? open(caller);
      listeners.set(key, listener);
      listener.streams.add(message);
      await listener.subscriptions.openStream(message, message);
      return listener.handler;
    },

    leave(caller: Caller, message: unknown): void {
      const listener = listeners.get(callerRightsKey(caller));
      if (!listener?.streams.delete(message)) return;
      listener.subscriptions.closeStream(message);
      if (listener.streams.size === 0) void listener.close();
    },

    close: () => Promise.all([...listeners.values()].map((listener) => listener.close())),
  };
}
