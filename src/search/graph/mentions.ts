/** Tools that a description says to call first. */
import type { Tool } from "../../domain/tool.js";
import { isJsonObject } from "../../lib/json/values.js";
import { requiredArguments } from "./identifiers.js";

const MAX_TEXT_LENGTH = 4000;
/** How far from a name its cue may stand. */
const REACH = 100;
const NEGATION_REACH = 36;
const SENTENCE_END = /(?<=[.!?;])\s+|\n+/;
const NAME = /[A-Za-z][\w.-]*\w/g;
/** A plain word is a tool's name only when it is quoted, or called a tool. */
const IDENTIFIER = /[_.-]|[a-z][A-Z]/;
const QUOTED = /^[`'"*]|^ tool\b/;

const FILLER = String.raw`(?:(?:the|a|an|tool|function|call|to)\s+|[\x60'"*\[(]+)*$`;
const cue = (words: string) => new RegExp(String.raw`\b(?:${words})\s+${FILLER}`, "i");
const CALL = cue("call|calling|use|using|run|running|invoke");
const CALL_FIRST = cue("first,? (?:call|use|run)|after (?:calling|using|running)|requires (?:calling|running)");
const COMES_FROM = cue(
  "(?:returned|obtained|retrieved|obtain|get|got|found)(?: it| this| them)? (?:by|from|via|with|through|using)(?: calling)?",
);
const ID_FROM = cue("(?:ids?|uuid|identifier) \\(?from");
const FIRST = /^\W*(?:\w+ ){0,2}(?:first\b|beforehand|before (?:this|calling this|using this))/i;
const TO_GET_ID =
  /^\W*(?:\w+ ){0,1}to (?:get|find|obtain|retrieve|look up|discover) (?:[\w'-]+ ){0,3}\w*(?:ids?|uuids?)\b/i;
const NOT_ADVICE = /\b(?:not|never|don't|no need|instead|rather than|without)\b/i;

function saysToCallFirst(before: string, after: string): boolean {
  if (NOT_ADVICE.test(`${before.slice(-NEGATION_REACH)} ${after.slice(0, NEGATION_REACH / 3)}`)) return false;
  if (CALL_FIRST.test(before) || COMES_FROM.test(before) || ID_FROM.test(before)) return true;
  return CALL.test(before) && (FIRST.test(after) || TO_GET_ID.test(after));
}

/** An optional argument's source is no prerequisite, so only the required ones are read. */
function textsOf(tool: Tool): string[] {
  const { properties } = tool.inputSchema;
  const described = requiredArguments(tool).flatMap((name) => {
    const schema = isJsonObject(properties) ? properties[name] : undefined;
    return isJsonObject(schema) && typeof schema.description === "string" ? schema.description : [];
  });
  return [tool.description, ...described].map((text) => text.slice(0, MAX_TEXT_LENGTH));
}

export function statedPrerequisites(tool: Tool, sibling: (name: string) => Tool | undefined): Tool[] {
  const found = new Set<Tool>();
  for (const sentence of textsOf(tool).flatMap((text) => text.split(SENTENCE_END))) {
    for (const { 0: name, index } of sentence.matchAll(NAME)) {
      const other = sibling(name);
      if (!other || other === tool || other.safety === "destructive") continue;
      const before = sentence.slice(Math.max(0, index - REACH), index);
      const after = sentence.slice(index + name.length, index + name.length + REACH);
      if ((IDENTIFIER.test(name) || QUOTED.test(after)) && saysToCallFirst(before, after)) found.add(other);
    }
  }
  return [...found];
}
