import { setTimeout as delay } from "node:timers/promises";
import { type ClientCapabilities, INTERNAL_ERROR, METHOD_NOT_FOUND, ProtocolError } from "@modelcontextprotocol/client";
import type { ServerConfig } from "../../config/config.js";
import type { InputRequest, Peer, Resident } from "../../domain/peer.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Deadline } from "./deadline.js";

/** A server may go on with a call for a while after it was cancelled, and still ask for input. */
const LINGER_MS = 10_000;
/** The time that a server gets to take up the roots that it was just given. */
const ROOTS_SETTLE_MS = 50;
const MAX_REPEATS = 3;
const FEATURE_OF: Record<string, ServerConfig["clientFeatures"][number]> = {
  "elicitation/create": "elicitation",
  "sampling/createMessage": "sampling",
  "roots/list": "roots",
};
const DECLARED = { elicitation: { form: {}, url: {} }, sampling: {}, roots: { listChanged: true } };
const AMBIGUOUS =
  'Several clients have calls under way, so the gateway can\'t tell whom to ask. Give this server "connection": "per_caller".';

interface Visit {
  /** Absent for a caller that is no MCP client. */
  peer: Peer | undefined;
  deadline: Deadline;
}

/** A legacy connection outlives any one client, so it declares all that some client might do. */
export function declaredCapabilities({ clientFeatures }: ServerConfig): ClientCapabilities {
  return Object.fromEntries(clientFeatures.map((feature) => [feature, DECLARED[feature]]));
}

/**
 * Decides which client a server is speaking to. Its requests and logs don't say which call they belong to, so they
 * reach a client only when no other can be meant.
 */
export class Audience {
  /** Resolves once the server has had the roots that it asked for between calls. */
  settling: Promise<unknown> | undefined;
  private readonly visits = new Set<Visit>();
  private readonly lingering = new Set<Visit>();
  private onlyUser: Peer | "nobody" | "several" = "nobody";

  constructor(private readonly resident: Resident) {}

  /** Notes a call under way. Returns the function to call when it ends. */
  enter(visit: Visit): (answered: boolean) => void {
    const { peer } = visit;
    const sameUser =
      this.onlyUser === "nobody" || (this.onlyUser !== "several" && this.onlyUser.client === peer?.client);
    this.onlyUser = peer && sameUser ? peer : "several";
    this.visits.add(visit);
    return (answered) => {
      this.visits.delete(visit);
      if (answered) return;
      this.lingering.add(visit);
      setTimeout(() => this.lingering.delete(visit), LINGER_MS).unref();
    };
  }

  notify(method: string, params: JsonObject): void {
    if (!this.ambiguous) this.addressee?.notify(method, params);
  }

  async answer(request: InputRequest, signal: AbortSignal): Promise<JsonObject> {
    const feature = Object.hasOwn(FEATURE_OF, request.method) ? FEATURE_OF[request.method] : undefined;
    if (feature && this.ambiguous) throw new ProtocolError(INTERNAL_ERROR, AMBIGUOUS);
    const peer = this.addressee;
    const inCall = this.visits.size > 0;
    if (!feature || !peer?.capabilities[feature] || !(inCall || peer.era === "legacy")) {
      // Between calls an error is the better answer: a server would remember an empty list.
      if (feature === "roots" && inCall) return { roots: [] };
      throw new ProtocolError(METHOD_NOT_FOUND, `The client does not support ${request.method}.`);
    }
    const releases = [...this.visits].map(({ deadline }) => deadline.hold());
    const answer = this.ask(peer, request, signal).finally(() => releases.map((release) => release()));
    if (feature === "roots" && !inCall) this.settle(answer);
    return answer;
  }

  private get ambiguous(): boolean {
    const clients = new Set([...this.visits, ...this.lingering].map(({ peer }) => peer?.client));
    return clients.size > 1;
  }

  private get addressee(): Peer | undefined {
    if (this.visits.size > 0) return [...this.visits].at(-1)?.peer;
    return this.resident.peer ?? (typeof this.onlyUser === "object" ? this.onlyUser : undefined);
  }

  private async ask(peer: Peer, request: InputRequest, signal: AbortSignal): Promise<JsonObject> {
    for (let attempt = 0; attempt < MAX_REPEATS; attempt++) {
      const { input } = await peer.ask({ input: request }, signal);
      if (isJsonObject(input)) return input;
    }
    throw new ProtocolError(INTERNAL_ERROR, "The client gave no answer.");
  }

  private settle(answer: Promise<unknown>): void {
    const settling = answer.catch(() => {}).then(() => delay(ROOTS_SETTLE_MS));
    this.settling = settling;
    void settling.then(() => {
      if (this.settling === settling) this.settling = undefined;
    });
  }
}
