/** The MCP client behind a request. */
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
  /** The log level, if the client chose one. */
  readonly logLevel: string | undefined;
  /** Its user has refused this call, in answer to another request. That holds even if it needs no approval by now. */
  readonly hasDeclined?: boolean;
  /** The client's answers, by the same keys. A modern client may leave some out. `confirms` is a `Question`'s key. */
  ask(requests: Record<string, InputRequest>, signal: AbortSignal | undefined, confirms?: string): Promise<JsonObject>;
  notify(method: string, params: JsonObject): void;
}
