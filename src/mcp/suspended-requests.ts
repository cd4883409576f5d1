import { randomBytes } from "node:crypto";
import { INVALID_PARAMS, ProtocolError, type ServerContext } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { type Caller, callerKey } from "../domain/caller.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import type { HandoverStore, OpenHandoverStore } from "../store/postgres/handovers.js";
import type { Exchange, Resumption } from "./exchange.js";
import { INPUT_WAIT_MS } from "./legacy-peer.js";

const MAX_PARKED = 256;
const SHARED = { kind: "question", lifeMs: INPUT_WAIT_MS, maxCount: 5000, maxBytes: 64_000_000 } as const;
/** Starts the `requestState` of work that only one node can go on with. */
const NODE_MARK = "node-";

type Begin = (resumption?: Resumption) => Exchange;

const refusal = (why: string) =>
  new ProtocolError(INVALID_PARAMS, `This requestState ${why}. Send the request again without it.`);

/**
 * Holds work that waits for a modern client's answers. Its `requestState` is a random key, good once, and only for the
 * same caller and request: it carries nothing that a client could forge or read.
 *
 * Among several nodes, work that waits for the gateway's own confirmation is not held. Nothing has run yet, so it is
 * ended, and begun again by whichever node gets the answer.
 */
export class SuspendedRequests {
  private readonly parked = new LRUCache<string, { exchange: Exchange; binding: string }>({
    max: MAX_PARKED,
    ttl: INPUT_WAIT_MS,
    ttlAutopurge: true,
    dispose: ({ exchange }, _key, reason) => reason !== "delete" && exchange.stop.abort(),
  });
  private readonly shared: HandoverStore<Omit<Resumption, "responses">> | undefined;
  private readonly mark: string;

  constructor(handovers?: OpenHandoverStore) {
    this.shared = handovers?.(SHARED);
    this.mark = handovers ? `${NODE_MARK}${randomBytes(6).toString("hex")}.` : "";
  }

  get size(): number {
    return this.parked.size;
  }

  async serve(caller: Caller, params: JsonObject, context: ServerContext, begin: Begin): Promise<JsonObject> {
    const { method, requestState, inputResponses = {} } = context.mcpReq;
    const binding = () => fingerprintJson([callerKey(caller), method, params.name, params.uri, params.arguments ?? {}]);
    const state: unknown = requestState();
    const exchange = state === undefined ? begin() : await this.resume(String(state), binding(), inputResponses, begin);

    const turn = await exchange.turn(context);
    if ("result" in turn) return turn.result;
    const { inputRequests, confirms } = turn;
    let key = randomBytes(24).toString("base64url");
    if (!(await this.handOver(key + binding(), exchange, confirms))) {
      key = this.mark + key;
      this.parked.set(key, { exchange, binding: binding() });
    }
    return { resultType: "input_required", inputRequests, requestState: key };
  }

  private async handOver(secret: string, exchange: Exchange, confirms: string | undefined): Promise<boolean> {
    if (!this.shared || confirms === undefined) return false;
    try {
      await this.shared.put(secret, { confirms, firstResponses: exchange.firstResponses });
    } catch {
      return false;
    }
    await exchange.leaveUnanswered();
    return true;
  }

  private async resume(key: string, binding: string, responses: JsonObject, begin: Begin): Promise<Exchange> {
    const entry = this.parked.get(key);
    if (entry?.binding === binding) {
      this.parked.delete(key);
      entry.exchange.answer(responses);
      return entry.exchange;
    }
    if (key.startsWith(NODE_MARK) && !key.startsWith(this.mark)) {
      throw refusal("is for a call in progress on another node: the load balancer must keep a client on one node");
    }
    const left = await this.shared?.take(key + binding);
    if (left) return begin({ ...left, responses });
    throw refusal("has expired, was used already, or belongs to another request");
  }
}
