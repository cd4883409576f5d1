import type { CallOptions as FlowOptions } from "../calls/api.js";
import { withNotices } from "../calls/render.js";
import type { RoutingConstraints } from "../domain/invocation.js";
import type { CallProgress, ToolResult } from "../domain/result.js";
import { unlessCancelled } from "../lib/async.js";
import { GatewayError } from "../lib/errors.js";
import { exactDigits, exactNumber, mapLeaves } from "../lib/json/exact.js";
import { mapInSlices } from "../lib/json/sliced.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { readTrace } from "../lib/transport/trace-context.js";
import type { CallerOption } from "./caller.js";
import type { Session } from "./search.js";

export interface CallOptions extends RoutingConstraints, CallerOption {
  signal?: AbortSignal;
  onProgress?(progress: CallProgress): void;
  /** The find that led to this call. */
  queryId?: string;
  /** W3C trace context to carry to the server, as OpenTelemetry's `propagation.inject` fills it in. */
  trace?: { traceparent?: string; tracestate?: string; baggage?: string };
  /** Puts a question to the user when a call needs confirmation. Without it, such a call waits for an approval. */
  confirm?(question: string, context: { signal?: AbortSignal }): boolean | Promise<boolean>;
}

// A program passes a number too long for a double as a bigint, and gets one back as a string of its digits.
const toExact = (leaf: unknown) => (typeof leaf === "bigint" ? exactNumber(String(leaf)) : leaf);
const fromExact = (leaf: unknown) => exactDigits(leaf) ?? leaf;

/** @internal */
export const fromProgram = (value: unknown) => mapLeaves(value, toExact);
/** @internal */
export const toProgram = <Value>(value: Value) => mapLeaves(value, fromExact) as Value;

/** @internal */
export function toCallOptions(options: CallOptions = {}): FlowOptions {
  const { signal, onProgress, queryId, trace, version, client, region, confirm } = options;
  return {
    signal,
    onProgress,
    queryId,
    meta: readTrace({ ...trace }),
    routing: { version, client, region },
    ask:
      confirm &&
      (async ({ text }, signal) => {
        const answer = await unlessCancelled(Promise.resolve(confirm(text, { signal })), signal);
        return answer === true ? "once" : "declined";
      }),
  };
}

/** @internal */
export async function call(
  { core, caller }: Session,
  name: string,
  args: JsonObject = {},
  options?: CallOptions,
): Promise<ToolResult> {
  if (typeof name !== "string" || !isJsonObject(args)) {
    throw new GatewayError("request_invalid", "call takes a tool's id, then its arguments as an object.");
  }
  const answered = await core.call(caller, { name, arguments: fromProgram(args), ...toCallOptions(options) });
  return (await mapInSlices(withNotices(answered), toProgram)) as ToolResult;
}
