/**
 * Carries the large parts of a result past the SDK's HTTP transports, which would write them in one step and copy them
 * several times. The SDK gets a placeholder for each, and its bytes go in that place as the answer is sent.
 */
import { restoreNumbers } from "../lib/json/exact.js";
import { needsSlices } from "../lib/json/sliced.js";
import { encodeInSlices } from "../lib/json/sliced-write.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";

/** The bytes that belong in the answer to a request, by the JSON text of their placeholder. */
const setAside = new WeakMap<Request, Map<string, Buffer[]>>();
/** The members that the SDK passes on unread. It adapts others, such as a list of tools, to the client's version. */
const PAYLOADS = ["content", "structuredContent", "contents", "messages", "result"];
const PLACEHOLDER = /(\["aside-[\da-f-]{36}"\]|\{"aside-[\da-f-]{36}":0\})/;

export async function withPlaceholders(result: JsonObject, request: Request): Promise<JsonObject> {
  if (!needsSlices(result)) return result;
  const parts = setAside.get(request) ?? new Map<string, Buffer[]>();
  setAside.set(request, parts);
  const shown = { ...result };
  for (const key of PAYLOADS) {
    const part = result[key];
    if (!needsSlices(part)) continue;
    const name = `aside-${crypto.randomUUID()}`;
    shown[key] = isJsonObject(part) ? { [name]: 0 } : [name];
    parts.set(JSON.stringify(shown[key]), await encodeInSlices(part));
  }
  return shown;
}

/** What to send for a text that the SDK wrote: its placeholders filled, and every digit of its numbers. */
export function filledIn(text: string, request: Request): (string | Buffer)[] {
  const parts = setAside.get(request);
  if (!parts) return [restoreNumbers(text)];
  return text.split(PLACEHOLDER).flatMap<string | Buffer>((piece) => parts.get(piece) ?? restoreNumbers(piece));
}
