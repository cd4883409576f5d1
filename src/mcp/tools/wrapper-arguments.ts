import type { CallTarget } from "../../calls/api.js";
import { isBlank, isDryRunKey, isYes, withoutClientKeys } from "../../calls/arguments/coerce.js";
import { GatewayError } from "../../lib/errors.js";
import { decodeJsonText } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

const MAX_CALLS = 50;
const ONE = '{"name": "files__read_text_file", "arguments": {"path": "notes.txt"}}';

type Entry = CallTarget | GatewayError;
type Flags = { dryRun: boolean };

const invalidCall = (message: string, hint = `For example: ${ONE}.`) =>
  new GatewayError("request_invalid", message, { hint });

/** Takes the wrapper's own `dry_run`, however spelled, and a client's own keys from beside `name`. */
function withoutFlags(given: JsonObject, flags: Flags): JsonObject {
  const call = withoutClientKeys(given);
  const keys = Object.keys(call).filter(isDryRunKey);
  if (keys.length === 0) return call;
  if (keys.some((key) => isYes(call[key]))) flags.dryRun = true;
  return Object.fromEntries(Object.entries(call).filter(([key]) => !keys.includes(key)));
}

function readCall(call: unknown): Entry {
  if (!isJsonObject(call)) return invalidCall('A call must be an object, with "name" and "arguments".');
  const { name, arguments: given, ...beside } = call;
  if (typeof name !== "string" || name === "") return invalidCall('"name" must be the id of a tool.');
  const value = decodeJsonText(given);
  const args = isBlank(value) ? {} : value;
  if (!isJsonObject(args)) {
    return invalidCall(
      `"arguments" must be an object${typeof args === "string" ? ", and this text is not valid JSON" : ""}.`,
    );
  }
  return { name, arguments: args, extraKeys: Object.keys(beside).length > 0 ? beside : undefined };
}

function readCalls({ calls: given, ...single }: JsonObject, flags: Flags): Entry | Entry[] {
  const calls = decodeJsonText(given);
  if (isBlank(calls)) {
    return given !== undefined && isBlank(single.name)
      ? invalidCall('"calls" is empty, and there is no "name".')
      : readCall(single);
  }
  const example = `For example: {"calls": [${ONE}]}.`;
  if (!isBlank(single.name) || !isBlank(single.arguments)) {
    return invalidCall('Give either "name" and "arguments", or "calls", but not both.', example);
  }
  if (Object.values(single).some((value) => !isBlank(value))) {
    return invalidCall('"calls" takes no other key beside it: each call has its own "arguments".', example);
  }
  if (typeof calls !== "object") return invalidCall('"calls" must be a list.', example);
  const list = [calls].flat();
  if (list.length > MAX_CALLS) {
    return invalidCall(`"calls" has ${list.length} calls, and at most ${MAX_CALLS} are allowed.`, "Split the list.");
  }
  return list
    .map((call) => decodeJsonText(call))
    .map((call) => readCall(isJsonObject(call) ? withoutFlags(call, flags) : call));
}

/**
 * A wrapper's one call, or its list. What can't be read is an error in its place, so that it is recorded too.
 * A `dry_run` on any call of a list holds for all of it.
 */
export function readWrapperArguments(args: JsonObject): { asked: Entry | Entry[]; dryRun: boolean } {
  const flags = { dryRun: false };
  const asked = readCalls(withoutFlags(args, flags), flags);
  return { asked, ...flags };
}
