/** A message that the gateway can't take fails its own request, at once, and no other. */
import { messageOf } from "../errors.js";
import { isJsonObject, type JsonObject, nestsDeeper } from "../json/values.js";
import { LIMITS, overNesting } from "../limits.js";

const INTERNAL_ERROR = -32603;
const FAULT_KEY = "toolcaddy/unreadable";

/**
 * A fault finishes the sentence "The message is ...". The parser's excerpt is left out, since it may hold a piece of a
 * secret, too short to be recognised. Only the words that Python writes for some numbers are kept from it.
 */
export function syntaxFault(error: unknown): string {
  const [cause, excerpt = ""] = messageOf(error).split(/, (?:\.{3})?"(.*)/s);
  const word = /NaN|Infinity/.exec(excerpt)?.[0];
  return `not valid JSON (${cause}${word ? `, at ${word}` : ""})`;
}

export function nestingFault(message: JsonObject): string | undefined {
  const { result } = message;
  // In a list of tools, each definition is judged alone.
  const isListing = isJsonObject(result) && Array.isArray(result.tools) && !("content" in result);
  const judged = isListing ? { ...message, result: { ...result, tools: [] } } : message;
  return nestsDeeper(judged, LIMITS.nesting) ? overNesting(LIMITS.nesting) : undefined;
}

/** Stands in for an answer that can't be passed on. */
export function failedAnswer(id: string | number, fault: string) {
  const message = `The gateway can't pass on the answer, which is ${fault}.`;
  return { jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message, data: { [FAULT_KEY]: fault } } } as const;
}

/** The fault, if this error is a stand-in and not a server's own. */
export function faultIn(error: unknown): string | undefined {
  return isJsonObject(error) && isJsonObject(error.data) && FAULT_KEY in error.data
    ? String(error.data[FAULT_KEY])
    : undefined;
}
