import type { Client, McpSubscription } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../lib/json/values.js";

const LISTEN_ACK_MS = 2_000;

interface NoticeDeps {
  client: Client;
  request(method: string, params: JsonObject): Promise<unknown>;
  /** The server ended the stream, so changes would now go unheard. */
  onStreamEnd(): void;
}

/** Asks a server for its change notices: on one listen stream if it is modern, and resource by resource if not. */
export class Notices {
  private watched = new Set<string>();
  private stream: McpSubscription | undefined;
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(private readonly deps: NoticeDeps) {}

  /** Makes these the resources whose updates are sent, beside changes to the lists. */
  watch(uris: readonly string[]): Promise<void> {
    const change = this.lastChange.then(() =>
      this.deps.client.getProtocolEra() === "modern" ? this.listen(uris) : this.subscribe(uris),
    );
    this.lastChange = change.catch(() => {});
    return change;
  }

  private async subscribe(uris: readonly string[]): Promise<void> {
    for (const uri of this.watched) {
      if (uris.includes(uri)) continue;
      this.watched.delete(uri);
      await this.deps.request("resources/unsubscribe", { uri }).catch(() => {});
    }
    for (const uri of uris.filter((wanted) => !this.watched.has(wanted))) {
      await this.deps.request("resources/subscribe", { uri });
      this.watched.add(uri);
    }
  }

  private async listen(uris: readonly string[]): Promise<void> {
    const { client, onStreamEnd } = this.deps;
    const { tools, prompts, resources } = client.getServerCapabilities() ?? {};
    const filter = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
      resourceSubscriptions: uris.length > 0 ? [...uris] : undefined,
    };
    const old = this.stream;
    // The new stream opens first, so that no notice falls between the two.
    this.stream = Object.values(filter).some(Boolean)
      ? await client.listen(filter, { timeout: LISTEN_ACK_MS })
      : undefined;
    void this.stream?.closed.then((cause) => cause === "remote" && onStreamEnd());
    await old?.close();
  }
}
