import { setTimeout as delay } from "node:timers/promises";
import { CLIENT_CAPABILITIES_META_KEY, LOG_LEVEL_META_KEY } from "@modelcontextprotocol/client";
import type { ServerConfig } from "../../config/config.js";
import type { InputRequest, Peer } from "../../domain/peer.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { InvokeOptions } from "../source.js";

const MAX_ROUNDS = 100;
/** A server that asks nothing is only saying "not yet". */
const POLL_MS = 250;

/** A modern server is told with each request what the client behind it can do. */
export function envelopeFor({ capabilities, logLevel, era }: Peer, { clientFeatures }: ServerConfig): JsonObject {
  return {
    [CLIENT_CAPABILITIES_META_KEY]: Object.fromEntries(
      clientFeatures.map((feature) => [feature, capabilities[feature]]),
    ),
    // A legacy client that has set no level gets whatever a server cares to log.
    [LOG_LEVEL_META_KEY]: logLevel ?? (era === "legacy" ? "debug" : undefined),
  };
}

async function gather(
  server: string,
  requests: unknown,
  { peer, signal }: InvokeOptions,
): Promise<JsonObject | undefined> {
  if (!isJsonObject(requests) || Object.keys(requests).length === 0) return delay(POLL_MS, undefined);
  const hint = "Call it from an MCP client that supports elicitation or sampling.";
  if (!peer) throw new GatewayError("upstream_failed", `Server "${server}" needs input from a client.`, { hint });
  return peer.ask(requests as Record<string, InputRequest>, signal).catch((error: unknown) => {
    if (signal?.aborted) throw new GatewayError("cancelled", "The call was cancelled while it waited for input.");
    throw new GatewayError(
      "upstream_failed",
      `Server "${server}" asked for input, and the client failed: ${messageOf(error)}`,
      { hint },
    );
  });
}

/** A modern server asks for input by answering `input_required`, and is then sent the request again, with the answers. */
export async function withInputRounds(
  server: string,
  send: (extra: JsonObject) => Promise<JsonObject>,
  options: InvokeOptions,
): Promise<JsonObject> {
  let result = await send({ inputResponses: options.inputResponses });
  for (let round = 0; result.resultType === "input_required"; round++) {
    if (round === MAX_ROUNDS)
      throw new GatewayError("upstream_failed", `Server "${server}" still wants input after ${MAX_ROUNDS} rounds.`);
    const inputResponses = await gather(server, result.inputRequests, options);
    result = await send({ inputResponses, requestState: result.requestState }).catch((error: unknown) => {
      // Whatever became of this round, the earlier ones ran.
      if (error instanceof GatewayError && "may_have_run" in error.details) error.details.may_have_run = true;
      throw error;
    });
  }
  return result;
}
