/** The client of a stdio gateway, which a server may ask for its roots or send logs to between calls. */
import { EventEmitter } from "node:events";
import type { ClientHello, Peer } from "../../domain/invocation.js";
import type { JsonObject } from "../../lib/json/values.js";

/** The client, as far as one server may reach it. */
export interface StdioClientView {
  readonly peer: Peer | undefined;
  /** Set when the client reaches this server under its own name. The server is then told of the client itself. */
  readonly hello: ClientHello | undefined;
  readonly extensions: JsonObject | undefined;
  onRootsChange(listener: () => void): () => void;
}

/** Roots stay available: a request for them doesn't reveal the server, and it may ask only once, as it starts. */
function rootsOnly(peer: Peer): Peer {
  const { client, era, logLevel, capabilities } = peer;
  const { roots } = capabilities;
  return { client, era, logLevel, capabilities: roots ? { roots } : {}, ask: peer.ask.bind(peer), notify() {} };
}

/** A server that is hidden from the client can send it no log and no question. */
export class StdioClient {
  /** Those of the client's extensions that work through the gateway's own tool list, for servers to be told of. */
  extensions: JsonObject | undefined;
  #attached: { peer: Peer; canSee(server: string): boolean } | undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  readonly #hellos = new Map<string, ClientHello>();

  /** Call this before the server is listed, when the client reaches it under its own name. */
  introduce(server: string, hello: ClientHello): void {
    this.#hellos.set(server, hello);
  }

  /** Call this when the client arrives, and when it says that its roots have changed. */
  announce(peer: Peer, canSee: (server: string) => boolean): void {
    this.#attached = { peer, canSee };
    if (peer.capabilities.roots) this.#changes.emit("roots");
  }

  viewFor(server: string): StdioClientView {
    const current = () => this.#attached;
    const hellos = this.#hellos;
    const extensions = () => this.extensions;
    return {
      get extensions() {
        return extensions();
      },
      get hello() {
        return hellos.get(server);
      },
      get peer() {
        const attached = current();
        return attached && (attached.canSee(server) ? attached.peer : rootsOnly(attached.peer));
      },
      onRootsChange: (listener) => {
        this.#changes.on("roots", listener);
        return () => this.#changes.off("roots", listener);
      },
    };
  }
}
