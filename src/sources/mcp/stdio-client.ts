import { EventEmitter } from "node:events";
import type { Peer } from "../../domain/peer.js";

/** A stdio gateway's one client, as one server can reach it between calls. */
export interface StdioClientView {
  readonly peer: Peer | undefined;
  onRootsChange(listener: () => void): () => void;
}

/** A request for roots says nothing of who asks, and a server may ask only once, before its tools are known. */
function rootsOnly(peer: Peer): Peer {
  const { client, era, logLevel, capabilities } = peer;
  const { roots } = capabilities;
  return { client, era, logLevel, capabilities: roots ? { roots } : {}, ask: peer.ask.bind(peer), notify() {} };
}

/** Holds that client. A server that is hidden from it can send it no log and no question. */
export class StdioClient {
  private occupant: { peer: Peer; knows(server: string): boolean } | undefined;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  /** Call this when the client arrives, and when it says that its roots have changed. */
  announce(peer: Peer, knows: (server: string) => boolean): void {
    this.occupant = { peer, knows };
    if (peer.capabilities.roots) this.changes.emit("roots");
  }

  viewFor(server: string): StdioClientView {
    const current = () => this.occupant;
    return {
      get peer() {
        const occupant = current();
        return occupant && (occupant.knows(server) ? occupant.peer : rootsOnly(occupant.peer));
      },
      onRootsChange: (listener) => {
        this.changes.on("roots", listener);
        return () => this.changes.off("roots", listener);
      },
    };
  }
}
