import { randomBytes } from "node:crypto";
import { INVALID_PARAMS, ProtocolError, type ServerContext } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { type Caller, callerKey } from "../domain/caller.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import type { HandoverStore, OpenHandoverStore } from "../store/postgres/handovers.js";
import type { Exchange, Resumption } from "./exchange.js";
import { INPUT_WAIT_MS } from "./legacy-peer.js";

const MAX_SUSPENDED = 256;
const SHARED = { kind: "question", lifeMs: INPUT_WAIT_MS, maxCount: 5000, maxBytes: 64_000_000 } as const;
/** Starts the `requestState` of work that only one node can go on with. */
const NODE_PREFIX = "node-";

type Begin = (resumption?: Resumption) => Exchange;

const refusal = (why: string) =>
  new ProtocolError(INVALID_PARAMS, `This requestState ${why}. Send the request again without it.`);

/**
 * Keeps work that waits for a modern client's answers. Its `requestState` is a random key, good once, and only for the
 * same caller and request: it carries nothing that a client could forge or read.
 *
 * Among several nodes, work that waits for the gateway's own confirmation is not kept. Nothing has run yet, so it is
 * ended, and begun again by whichever node gets the answer.
 */
export class SuspendedRequests {
  readonly #waiting = new LRUCache<string, { exchange: Exchange; requestKey: string }>({
    max: MAX_SUSPENDED,
    ttl: INPUT_WAIT_MS,
    ttlAutopurge: true,
    dispose: ({ exchange }, _key, reason) => reason !== "delete" && exchange.stop.abort(),
  });
  readonly #shared: HandoverStore<Omit<Resumption, "responses">> | undefined;
  readonly #nodePrefix: string;

  constructor(handovers?: OpenHandoverStore) {
    this.#shared = handovers?.(SHARED);
    this.#nodePrefix = handovers ? `${NODE_PREFIX}${randomBytes(6).toString("hex")}.` : "";
  }

  get size(): number {
    return this.#waiting.size;
  }

  async serve(caller: Caller, params: JsonObject, context: ServerContext, begin: Begin): Promise<JsonObject> {
    const { method, requestState, inputResponses = {} } = context.mcpReq;
    const requestKey = () =>
      fingerprintJson([callerKey(caller), method, params.name, params.uri, params.arguments ?? {}]);
    const state: unknown = requestState();
    const exchange =
      state === undefined ? begin() : await this.#resume(String(state), requestKey(), inputResponses, begin);

    const turn = await exchange.turn(context);
    if ("result" in turn) return turn.result;
    const { inputRequests, confirms } = turn;
    let key = randomBytes(24).toString("base64url");
    if (!(await this.#handOver(key + requestKey(), exchange, confirms))) {
      key = this.#nodePrefix + key;
      this.#waiting.set(key, { exchange, requestKey: requestKey() });
    }
    return { resultType: "input_required", inputRequests, requestState: key };
  }

  async #handOver(secret: string, exchange: Exchange, confirms: string | undefined): Promise<boolean> {
    if (!this.#shared || confirms === undefined) return false;
    try {
      await this.#shared.put(secret, { confirms, firstResponses: exchange.firstResponses });
    } catch {
      return false;
    }
    await exchange.leaveUnanswered();
    return true;
  }

  async #resume(key: string, requestKey: string, responses: JsonObject, begin: Begin): Promise<Exchange> {
    const entry = this.#waiting.get(key);
    if (entry?.requestKey === requestKey) {
      this.#waiting.delete(key);
      entry.exchange.answer(responses);
      return entry.exchange;
    }
    if (key.startsWith(NODE_PREFIX) && !key.startsWith(this.#nodePrefix)) {
      throw refusal("is for a call in progress on another node: the load balancer must keep a client on one node");
    }
    const handedOver = await this.#shared?.take(key + requestKey);
    if (handedOver) return begin({ ...handedOver, responses });
    throw refusal("has expired, was used already, or belongs to another request");
  }
}
