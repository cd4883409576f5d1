import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject } from "../lib/json/values.js";

/** The resources that one client, or one endpoint's clients, have subscribed to. Each is subscribed to once upstream. */
export class ResourceWatch {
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
