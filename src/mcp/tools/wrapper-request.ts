/** Reads what a wrapper was given: one call, a list of calls, or a script. */
import type { CallInput } from "../../calls/api.js";
import { isBlank, isDryRunKey, isYes, withoutClientKeys } from "../../calls/arguments/coerce.js";
import { CALL_EXAMPLE } from "../../calls/look-up.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { decodeJsonText } from "../../lib/json/exact.js";
import { asObject, type JsonObject } from "../../lib/json/values.js";
import { listNames } from "../../lib/text.js";

const MAX_CALLS = 50;
const SCRIPT_EXAMPLE = `{"script": "return await tools.files__read_text_file({ path: 'notes.txt' })"}`;

export type WrapperRequest = { dryRun: boolean } & ({ call: CallInput } | { calls: CallInput[] } | { script: string });

type FindTool = (name: string) => Promise<Tool | undefined>;

/** Refuses a mixture of the three with `request_invalid`. The call flow judges each call itself. */
export async function readRequest(given: JsonObject, findTool: FindTool): Promise<WrapperRequest> {
  const { calls, script, ...single } = given;
  if (!isBlank(script)) {
    // A tool's arguments may stand beside its name, and one of them may be called `script`.
    const tool = typeof single.name === "string" && !isBlank(single.name) ? await findTool(single.name) : undefined;
    if (!asObject(tool?.inputSchema.properties).script) {
      return { script: readScript(withoutFlags(given)), dryRun: asksForDryRun(given) };
    }
    single.script = script;
  }
  if (isBlank(calls) && isBlank(single.script)) await refuseMisplacedScript(single, findTool);
  const list = calls === undefined ? undefined : readList(calls, withoutFlags(single));
  // A `dry_run` on any call of a list holds for all of it.
  const dryRun = [single, ...(list ?? [])].some(asksForDryRun);
  return list ? { calls: list.map(toCallInput), dryRun } : { call: toCallInput(single), dryRun };
}

/** Models also send a script as `code`, or as the argument of a tool named "script". */
async function refuseMisplacedScript({ name, ...rest }: JsonObject, findTool: FindTool): Promise<void> {
  if (!isBlank(name) && (name !== "script" || (await findTool(name)))) return;
  const { code, script } = { ...asObject(decodeJsonText(rest.arguments)), ...rest };
  if (isBlank(code) && isBlank(script)) return;
  throw new GatewayError("request_invalid", 'A script goes in "script", with no "name" or "arguments".', {
    hint: `For example: ${SCRIPT_EXAMPLE}.`,
  });
}

function readScript({ script, ...others }: JsonObject): string {
  const invalid = (message: string) =>
    new GatewayError("request_invalid", message, { hint: `For example: ${SCRIPT_EXAMPLE}.` });
  const beside = Object.keys(others).flatMap((key) =>
    isBlank(decodeJsonText(others[key])) ? [] : JSON.stringify(key),
  );
  if (beside.length > 0) {
    throw invalid(`"script" makes its own calls, so send it without ${listNames(beside, 100)}. Nothing was run.`);
  }
  if (typeof script !== "string") throw invalid('"script" must be text: the body of an async function.');
  return script;
}

/** The calls in `calls`, or nothing if the wrapper was given a single call instead. */
function readList(given: unknown, single: JsonObject): JsonObject[] | undefined {
  const invalid = (message: string, hint = `For example: {"calls": [${CALL_EXAMPLE}]}.`) =>
    new GatewayError("request_invalid", message, { hint });
  const calls = decodeJsonText(given);
  if (isBlank(calls)) {
    if (isBlank(single.name)) throw invalid('"calls" is empty, and there is no "name".');
    return undefined;
  }
  if (!isBlank(single.name) || !isBlank(single.arguments)) {
    throw invalid('Give either "name" and "arguments", or "calls", but not both.');
  }
  if (!Object.values(single).every(isBlank)) {
    throw invalid('"calls" takes no other key beside it: each call has its own "arguments".');
  }
  if (typeof calls !== "object") throw invalid('"calls" must be a list.');
  const list = [calls].flat();
  if (list.length > MAX_CALLS) {
    throw invalid(`"calls" has ${list.length} calls, and at most ${MAX_CALLS} are allowed.`, "Split the list.");
  }
  const read = list.map((call) => asObject(decodeJsonText(call)));
  if (read.some(({ name, script }) => isBlank(name) && !isBlank(script))) {
    throw invalid('A "script" goes in place of "calls", not inside it.', `For example: ${SCRIPT_EXAMPLE}.`);
  }
  return read;
}

const asksForDryRun = (call: JsonObject) => Object.keys(call).some((key) => isDryRunKey(key) && isYes(call[key]));

/** Drops the wrapper's own `dry_run`, however it is spelled, and the keys that a client adds for itself. */
const withoutFlags = (call: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(withoutClientKeys(call)).filter(([key]) => !isDryRunKey(key)));

function toCallInput({ name, arguments: args, ...others }: JsonObject): CallInput {
  if (isBlank(others.script)) delete others.script;
  const extraKeys = withoutFlags(others);
  return { name: name || undefined, arguments: args, extraKeys: isBlank(extraKeys) ? undefined : extraKeys };
}
