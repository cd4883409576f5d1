/** W3C Trace Context and Baggage, which have the same names as headers and as keys of MCP's `_meta`. */
import type { JsonObject } from "../json/values.js";

export type TraceContext = { traceparent?: string; tracestate?: string; baggage?: string };

/** Version ff and ids of zeros are forbidden. Only a version after 00 may have more fields. */
const TRACEPARENT = /^(?!ff|00-.{52}-)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}(-[!-~]{0,200})?$/;
const STATE_MEMBER = /^[a-z\d][a-z\d_*/@-]{0,255}=[ -+\--<>-~]{1,256}$/;
const BAGGAGE_MEMBER = /^[\w!#$%&'*+.^`|~-]+ *=[ !#-[\]-~]*$/;
const MAX_LIST_LENGTH = 8192;

function validList(value: unknown, member: RegExp, most: number): string | undefined {
  if (typeof value !== "string" || value.length > MAX_LIST_LENGTH) return undefined;
  const members = value.split(",").flatMap((one) => one.trim() || []);
  const isValid = members.length > 0 && members.length <= most && members.every((one) => member.test(one));
  return isValid ? members.join(",") : undefined;
}

/** The valid values, from `_meta` or headers. */
export function readTrace({ traceparent, tracestate, baggage }: JsonObject = {}): TraceContext {
  const trace: TraceContext = {};
  if (typeof traceparent === "string" && TRACEPARENT.test(traceparent)) {
    trace.traceparent = traceparent;
    const state = validList(tracestate, STATE_MEMBER, 32);
    if (state) trace.tracestate = state;
  }
  const items = validList(baggage, BAGGAGE_MEMBER, 180);
  if (items) trace.baggage = items;
  return trace;
}

/** `_meta` without invalid values. Its own trace comes before the headers', as one HTTP request may carry several. */
export function withTrace(meta: JsonObject, headers?: Headers): JsonObject {
  const { traceparent: _parent, tracestate: _state, baggage: _baggage, ...rest } = meta;
  const own = readTrace(meta);
  if (own.traceparent || !headers) return { ...rest, ...own };
  return { ...rest, ...readTrace(Object.fromEntries(headers)), ...own };
}

export const readTraceId = (meta: JsonObject | undefined) => readTrace(meta).traceparent?.slice(3, 35);
