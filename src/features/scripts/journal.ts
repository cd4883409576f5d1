/** The journal: what a script has done so far. It is plain JSON, so that a paused script can take it to another process. */
import type { CallResult } from "../../calls/api.js";
import { outline } from "../../calls/results/json-path.js";
import { WARNING_OPENING } from "../../calls/screen.js";
import { explainKnownError } from "../../domain/known-errors.js";
import { blockBody, isWarning, noteKind, resultBlocks, type ToolResult } from "../../domain/result.js";
import { mediaBlocks, ownTexts, resultValueInSlices, wrapsText } from "../../domain/result-value.js";
import type { GatewayError } from "../../lib/errors.js";
import { exactDigits, parseJson, stringifyJson } from "../../lib/json/exact.js";
import { stringifyInSlices } from "../../lib/json/sliced-write.js";
import { asObject, type JsonObject } from "../../lib/json/values.js";
import { shorten } from "../../lib/text.js";
import { REDACTION_NOTE } from "../../sources/source.js";
import type { ScriptCall, ScriptOutcome } from "./api.js";
import { isSentWrite, MAX_LISTED_WRITES } from "./render.js";
import type { ScriptAnswer, ScriptImage, ScriptValue } from "./sandbox/types.js";

/** Characters of arguments and results that are kept for a retry. Later ones that don't fit are left out. */
const MAX_KEPT = 16_000_000;
const SHOWN_ARGUMENTS = 100;
const MAX_NOTE = 1_000;
const MAX_NOTES = 8;
/** More results than this share one handle, since each handle costs about 30 tokens. */
const MAX_HANDLES = 5;
const OUTLINE_TOKENS = 40;

/** In `_meta`, marks the error of a saved script that had written by then. */
export const PARTLY_DONE_KEY = "toolcaddy/partly_done";

export interface JournalEntry {
  call: ScriptCall;
  /** JSON text. */
  arguments?: string;
  value?: ScriptValue;
}

export interface Journal {
  id: string;
  entries: JournalEntry[];
  keptCharacters: number;
  logs: string[];
  images: ScriptImage[];
  warnings: string[];
  /** By tool and kind, so that a loop leaves only its last note. */
  notes: Record<string, string>;
  /** It was given a result from which a credential had been taken. */
  sawRedaction?: true;
}

export function newJournal(id: string): Journal {
  return { id, entries: [], keptCharacters: 0, logs: [], images: [], warnings: [], notes: {} };
}

export const toScriptValue = async (value: unknown): Promise<ScriptValue> =>
  typeof value === "string" && exactDigits(value) === undefined
    ? { text: value }
    : { json: await stringifyInSlices(value) };

export const fromScriptValue = ({ json, text }: ScriptValue): unknown => (json === undefined ? text : parseJson(json));

function hasRoom(journal: Journal, text: string): boolean {
  const fits = journal.keptCharacters + text.length <= MAX_KEPT;
  if (fits) journal.keptCharacters += text.length;
  return fits;
}

/** Gives the entry's position. */
export function addCall(journal: Journal, request: { tool: string; arguments: string; line?: number }): number {
  const { tool, line, arguments: args } = request;
  const shown = shorten(args.slice(0, 2 * SHOWN_ARGUMENTS), SHOWN_ARGUMENTS);
  const call: ScriptCall = { tool: shorten(tool, 200), line, arguments: shown, status: "not_run" };
  return journal.entries.push({ call, arguments: hasRoom(journal, args) ? args : undefined }) - 1;
}

export function addWarnings({ warnings }: Journal, texts: readonly unknown[]): void {
  for (const text of texts.map(String)) if (!warnings.includes(text)) warnings.push(text);
}

/** Whether the script gets structured content that leaves out an image or a file of the result. */
function hidesMedia(result: ToolResult): boolean {
  const bodies = mediaBlocks(result)
    .map(blockBody)
    .flatMap(({ data, blob }) => data ?? blob ?? []);
  if (bodies.length === 0 || result.structuredContent === undefined || result.structuredContent === null) return false;
  const given = stringifyJson(result.structuredContent);
  return bodies.some((body) => !given.includes(String(body)));
}

function addNotes({ notes }: Journal, { tool, result, deprecation }: CallResult): void {
  const add = (kind: unknown, text: string) => {
    const key = `${tool.id} ${kind}`;
    if (key in notes || Object.keys(notes).length < MAX_NOTES) notes[key] = shorten(text, MAX_NOTE);
  };
  // The paging headers of an earlier page say nothing of the last.
  delete notes[`${tool.id} reply`];
  if (deprecation) add("deprecation", deprecation.message);
  if (hidesMedia(result))
    add("media", `${tool.id} also gave an image or a file, which only a call outside a script shows.`);
  for (const block of resultBlocks(result)) {
    const kind = noteKind(block);
    if (kind !== undefined) add(kind, kind === "arguments" ? String(block.text) : `${tool.id}: ${block.text}`);
  }
}

/** Enters a call's result, and gives what the script gets for it. */
export async function answered(
  journal: Journal,
  entry: JournalEntry,
  given: CallResult,
): Promise<Omit<ScriptAnswer, "id">> {
  const { callId, tool, result, outcome, knownError } = given;
  const warnings = resultBlocks(result).filter(isWarning);
  addWarnings(journal, warnings.map(blockWords));
  addNotes(journal, given);
  // A saved script passes the note on within one of its own.
  const isRedacted = (block: JsonObject) =>
    noteKind(block) !== undefined && String(block.text).includes(REDACTION_NOTE);
  if (resultBlocks(result).some(isRedacted)) journal.sawRedaction = true;
  if (outcome === "tool_error") {
    const status = asObject(result._meta)[PARTLY_DONE_KEY] ? "unknown" : "failed";
    Object.assign(entry.call, { callId, status, code: outcome });
    const said = ownTexts(result).join("\n") || stringifyJson(result.structuredContent ?? "It gave no reason.");
    const hint = knownError && explainKnownError(knownError);
    return { error: { message: `${tool.id} failed: ${said}`, code: outcome, tool: tool.id, call_id: callId, hint } };
  }
  Object.assign(entry.call, { callId, status: "done" });
  const value = await toScriptValue(await resultValueInSlices(result));
  if (hasRoom(journal, value.json ?? value.text ?? "")) entry.value = value;
  return { ...value, wrapsText: wrapsText(result) };
}

export const blockWords = (block: JsonObject) => block.text;

/** Enters the failure of a call that has no result. */
export function failed(journal: Journal, { call }: JournalEntry, error: GatewayError, mayHaveRun: boolean): void {
  const { code, hint = "", details } = error;
  // A server that answers with an error of its own has said how the call ended.
  const sent = code === "result_blocked" ? "done" : details.upstream_error ? "failed" : "unknown";
  // Only a saved script that began has an id.
  const status = mayHaveRun ? sent : details.script_id ? "failed" : "not_run";
  Object.assign(call, { callId: details.call_id, code, status });
  // The script may catch the error, and its warning with it.
  if (hint.includes(WARNING_OPENING)) addWarnings(journal, [hint.slice(hint.indexOf(WARNING_OPENING))]);
}

/** Puts the results so far behind handles: one each for a few, and else one for a list of all the calls. */
export async function keepResults(
  { entries }: Journal,
  keep: (text: string) => Promise<string>,
): Promise<string | undefined> {
  const results = entries.flatMap(({ call, value }) => (value ? { call, value } : []));
  if (results.length <= MAX_HANDLES && entries.filter(({ call }) => isSentWrite(call)).length <= MAX_LISTED_WRITES) {
    for (const { call, value } of results) {
      call.handle = await keep(value.json ?? value.text ?? "");
      call.outline = value.json ? outline(parseJson(value.json), OUTLINE_TOKENS) : "text";
    }
    return undefined;
  }
  const items = entries.map(({ call: { tool, status }, arguments: args = "null", value }) => {
    const given = value ? `,"value":${value.json ?? JSON.stringify(value.text)}` : "";
    return `{"tool":${JSON.stringify(tool)},"arguments":${args},"status":"${status}"${given}}`;
  });
  return keep(`[${items.join(",\n")}]`);
}

export function toOutcome({ id, entries, logs, images, warnings, notes }: Journal): Omit<ScriptOutcome, "status"> {
  return { id, logs, images, warnings, notes: Object.values(notes), calls: entries.map(({ call }) => call) };
}
