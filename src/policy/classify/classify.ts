/** Infers a tool's safety class from its annotations, name, arguments and description. */
import { namesOf } from "../../domain/ids.js";
import { SAFETY_CLASSES, type SafetyClass } from "../../domain/safety-class.js";
import type { ToolDefinition } from "../../domain/tool.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { codeArguments } from "./code-arguments.js";
import {
  ACCESS_NOUNS,
  type Action,
  ALSO_NOUNS,
  CODE_NOUNS,
  CONJUNCTIONS,
  DESCRIBES_READING,
  FILTERING_VERBS,
  findActions,
  isPlainVerb,
  LOOKUP_NOUNS,
  MAY_ONLY_READ,
  PREAMBLE,
  QUERY_LANGUAGES,
  RUNNING_VERBS,
  splitName,
  VERB_CLASS,
} from "./words.js";

/** One indication of what a tool does. A firm one stands even against the tool's claim to be read-only. */
interface Evidence {
  safety: SafetyClass;
  firm: boolean;
}

const firm = (safety: SafetyClass): Evidence => ({ safety, firm: true });
const weak = (safety: SafetyClass): Evidence => ({ safety, firm: false });

/** Arguments by which one tool offers several operations. */
const SELECTORS = ["action", "operation", "op", "command", "method", "mode"];
/** These also choose among algorithms and formats, so a value that is no verb says nothing. */
const LOOSE_SELECTORS = new Set(["method", "mode"]);
/** These may save a file or only return its content. */
const BRINGS_DATA = new Set(["open", "export", "download"]);
const OPENING_LENGTH = 160;
const SAYS_READ_ONLY = /\bread[- ]?only\b|\bSELECT\b/;
const IRREVERSIBLE =
  /(?<!\b(?:not|nothing|never|no) )\b(?:irreversibl[ey]|irrevocabl[ey]|non-?reversible|(?:can ?not|can['’]t) be (?:undone|reversed|reverted)|not (?:reversible|undoable)|no undo|is permanent(?=[.!]|$))/i;
/** To list one thing for sale is to offer it. `list_items_for_sale` only looks. */
const OFFERS =
  /(?:^|\s)lists? (?:an? (?:\w+ ){1,3}|(?:\w+ ){0,2}\w*[^s\s] )?(?:for (?:sale|rent|auction|trade)|on (?:the )?(?:market|marketplace|exchange))\b/;
/** Phrases in which a verb of reading means something else. */
const IDIOMS = /\b(?:get rid|check off|count (?:up|down))\b/;
/** A later sentence that owns up to an effect: "Gets a message. Also marks it as read." */
const ALSO_DOES =
  /[.;!]\s+(?:(?:this|it|also|will|then|automatically|permanently) ){0,3}(?:(?:delete|remove|create|mark|send|charge|clear|reset|update)s|(?<=will )(?:delete|remove|create|mark|send|charge)) (?:it|them|the|a|an|one|all|your)\b/;

const saysIrreversible = (description: unknown) => typeof description === "string" && IRREVERSIBLE.test(description);

/** Whether a tool that opens with a verb of reading changes something all the same. */
function saysItChanges(words: string[], description: string): boolean {
  const [name, opening] = [words.join(" "), description.slice(0, 2 * OPENING_LENGTH).toLowerCase()];
  return OFFERS.test(name) || IDIOMS.test(name) || OFFERS.test(opening) || ALSO_DOES.test(opening);
}

/** The class that a description's first sentence suggests, if it starts with a verb that we know. */
function describedClass(description: string): SafetyClass | undefined {
  const opening = description.slice(0, OPENING_LENGTH).trimStart().toLowerCase();
  const words = opening.slice(0, opening.search(/\.\s|\n|$/)).match(/[a-z]+/g) ?? [];
  const start = words.findIndex((word) => !PREAMBLE.has(word) && !(word.endsWith("ly") && !VERB_CLASS.has(word)));
  const verb = baseForm(words[start] ?? "");
  const object = words.slice(start + 1, start + 5);
  if (RUNNING_VERBS.has(verb) && object.some((word) => CODE_NOUNS.has(word))) return "privileged";
  if (RUNNING_VERBS.has(verb) && verb !== "send") {
    if (saysReadOnly(description) || object.includes("search")) return undefined;
    return object.some((word) => QUERY_LANGUAGES.has(word)) ? "privileged" : "write";
  }
  const safety = DESCRIBES_READING.has(verb) ? "read" : VERB_CLASS.get(verb);
  if (safety !== "read") return safety;
  // "Fetches the next job and marks it as taken."
  for (let at = start + 2; at < words.length; at++) {
    if (!CONJUNCTIONS.has(words[at - 1] as string)) continue;
    const next = baseForm(words[at] as string);
    const isVerb = isPlainVerb(next) || /^(it|them|the|a|an|its|their)$/.test(words[at + 1] ?? "");
    const also = isVerb && !MAY_ONLY_READ.has(next) ? VERB_CLASS.get(next) : undefined;
    if (also && also !== "read") return also;
  }
  return "read";
}

function baseForm(word: string): string {
  if (!word.endsWith("s")) return word;
  return word.replace(/ies$/, "y").replace(/(?<=ch|sh|x)es$|s$/, "");
}

function saysReadOnly(description: string): boolean {
  const opening = description.slice(0, OPENING_LENGTH);
  return SAYS_READ_ONLY.test(opening.replace("Read", "read")) && !/\b(INSERT|UPDATE|DELETE|DROP)\b/i.test(description);
}

function nameEvidence(words: string[], actions: Action[], described: SafetyClass | undefined): Evidence[] {
  const last = words.at(-1) ?? "";
  const runsCode = words.some((word) => RUNNING_VERBS.has(word)) && words.some((word) => CODE_NOUNS.has(word));
  if (actions.length === 0) {
    if (runsCode || last === "evaluate") return [firm("privileged")];
    if (CODE_NOUNS.has(last) && last !== "code" && described !== "read") return [weak("privileged")];
    return LOOKUP_NOUNS.has(last) && described === "read" ? [weak("read")] : [];
  }
  const evidence = actions.flatMap((action) => actionEvidence(action, described));
  if (runsCode && VERB_CLASS.get(actions[0]?.verb ?? "") !== "read") evidence.push(firm("privileged"));
  // What follows "find_and_" is a verb, even if it is not one of ours.
  const joined = words.findIndex((word, at) => CONJUNCTIONS.has(word) && words[at - 1] === actions[0]?.verb);
  if (joined !== -1 && !VERB_CLASS.has(words[joined + 1] ?? "")) evidence.push(weak("write"));
  return evidence;
}

function actionEvidence({ verb, before, after }: Action, described: SafetyClass | undefined): Evidence[] {
  const safety = VERB_CLASS.get(verb) as SafetyClass;
  if (safety === "read") {
    // `check_in` is no check, and `find_replace` no search.
    const phrasal = verb === "check" && (after[0] === "in" || after[0] === "out");
    const others = after.filter(isPlainVerb).map((other) => weak(VERB_CLASS.get(other) as SafetyClass));
    return [weak(phrasal ? "write" : "read"), ...others];
  }
  const mayBeNoun = ALSO_NOUNS.has(verb);
  const looksUp = after.some((word) => VERB_CLASS.get(word) === "read" || LOOKUP_NOUNS.has(word));
  // `order_list`, "Lists orders".
  if (mayBeNoun && looksUp && described === "read") return [weak("read")];
  const changesAccess = safety === "write" && [...before, ...after].some((word) => ACCESS_NOUNS.has(word));
  const sure = mayBeNoun ? described === safety && !looksUp && !BRINGS_DATA.has(verb) : true;
  return [{ safety: changesAccess ? "privileged" : safety, firm: sure && !MAY_ONLY_READ.has(verb) }];
}

/** A tool with several operations is as dangerous as the worst of them. */
function argumentEvidence(schema: unknown, words: string[], actions: Action[], description: string): Evidence[] {
  const properties = isJsonObject(schema) && isJsonObject(schema.properties) ? schema.properties : {};
  const filters = FILTERING_VERBS.has(actions[0]?.verb ?? "");
  const evidence: Evidence[] = [];
  for (const selector of SELECTORS) {
    const property = properties[selector];
    if (!isJsonObject(property)) continue;
    const choices = choicesOf(property);
    const open = selector === "method" ? "url" in properties : selector !== "mode";
    if (choices.length === 0 && open && !filters) evidence.push(weak(selector === "command" ? "privileged" : "write"));
    for (const choice of choices) {
      const found = findActions(splitName(choice)).flatMap((action) => actionEvidence(action, undefined));
      if (found.length === 0 && !filters && !LOOSE_SELECTORS.has(selector)) evidence.push(weak("write"));
      for (const sign of found) {
        if (sign.safety === "read" && selector === "mode") continue;
        evidence.push(filters && sign.safety !== "read" ? weak("write") : sign);
      }
    }
  }
  const takesQuery = "sql" in properties || (!filters && words.some((word) => QUERY_LANGUAGES.has(word)));
  if (takesQuery && !saysReadOnly(description)) evidence.push(weak("privileged"));
  return evidence;
}

function choicesOf(property: JsonObject): string[] {
  const branches = property.anyOf ?? property.oneOf;
  const schemas = [property, ...(Array.isArray(branches) ? branches.filter(isJsonObject) : [])];
  return schemas.flatMap((schema) => schema.enum ?? schema.const).filter((choice) => typeof choice === "string");
}

/** What a definition's name, description and arguments say of its class. */
export interface Wording {
  /** The worst class that they point to, and the worst of which the sign is firm. */
  worst: SafetyClass | undefined;
  worstFirm: SafetyClass | undefined;
  isIrreversible: boolean;
}

export function readWording(definition: ToolDefinition): Wording {
  const evidence = namesOf(definition).flatMap((name) =>
    gatherEvidence(name === definition.name ? definition : { ...definition, name }),
  );
  return {
    worst: worst(evidence),
    worstFirm: worst(evidence.filter((sign) => sign.firm)),
    isIrreversible: saysIrreversible(definition.description),
  };
}

/** The class that a tool's annotations give where its name doesn't belie them, else what its words say. */
export function classFrom(wording: Wording, annotations: unknown, inferRead: boolean): SafetyClass {
  const { readOnlyHint, destructiveHint } = isJsonObject(annotations) ? annotations : NO_HINTS;
  // A malformed hint may make a tool stricter, but never more trusted.
  if (destructiveHint === true || destructiveHint === "true") return "destructive";

  const inferred = readOnlyHint === true ? (wording.worstFirm ?? "read") : wording.worst;
  const mayRead = readOnlyHint === true || (inferRead && readOnlyHint !== false && readOnlyHint !== "false");
  if (inferred === "read") return mayRead ? "read" : "write";
  // MCP presumes that a tool which writes also destroys, but most servers just omit the hint. So it takes a sign.
  return wording.isIrreversible ? "destructive" : (inferred ?? "write");
}

/** The operator's override has the last word. */
export const classify = (definition: ToolDefinition, override?: SafetyClass, inferRead = true): SafetyClass =>
  override ?? classFrom(readWording(definition), definition.annotations, inferRead);

const NO_HINTS = { readOnlyHint: undefined, destructiveHint: undefined };

function gatherEvidence(definition: ToolDefinition): Evidence[] {
  const { name, description, inputSchema } = definition;
  const text = typeof description === "string" ? description : "";
  const words = splitName(name);
  const actions = findActions(words);
  const described = describedClass(text);
  const evidence = [...nameEvidence(words, actions, described), ...argumentEvidence(inputSchema, words, actions, text)];
  const takesCode = [...codeArguments(definition).values()].some((kind) => kind !== "query");
  if (takesCode || saysItChanges(words, text)) evidence.push({ safety: "write", firm: false });
  if (described) evidence.push({ safety: described, firm: false });
  return evidence;
}

function worst(evidence: Evidence[]): SafetyClass | undefined {
  return SAFETY_CLASSES.findLast((safety) => evidence.some((sign) => sign.safety === safety));
}
