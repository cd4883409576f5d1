import { EventEmitter } from "node:events";
import type { JsonObject } from "../lib/json/values.js";
import type { ProtocolEra } from "./listing.js";

/** Elicitation, sampling or a list of roots. */
export interface InputRequest {
  method: string;
  params?: JsonObject;
}

/** The MCP client behind a request, which a server may ask things of and send logs to. */
export interface Peer {
  /** The same object for every request that is known to come from one client. */
  readonly client: object;
  readonly era: ProtocolEra;
  readonly capabilities: JsonObject;
  /** Only if the client chose one. */
  readonly logLevel: string | undefined;
  /** Its user has refused this call, in answer to another request. That holds even if it needs no approval by now. */
  readonly hasDeclined?: boolean;
  /** The client's answers, by the same keys. A modern client may leave some out. `confirms` is a `Question`'s key. */
  ask(requests: Record<string, InputRequest>, signal: AbortSignal | undefined, confirms?: string): Promise<JsonObject>;
  notify(method: string, params: JsonObject): void;
}

/** A stdio gateway's one client, as one server can reach it between calls. */
export interface Resident {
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
export class Residence {
  private occupant: { peer: Peer; knows(server: string): boolean } | undefined;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  /** Call this when the client arrives, and when it says that its roots have changed. */
  announce(peer: Peer, knows: (server: string) => boolean): void {
    this.occupant = { peer, knows };
    if (peer.capabilities.roots) this.changes.emit("roots");
  }

  residentFor(server: string): Resident {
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
