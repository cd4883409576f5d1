/**
 * A reply is written in pieces whose token counts add up exactly, so that a sync can count them ahead of any search.
 * The tokenizer first splits text into runs, and never merges across them. A run always ends between `,"` or `{"` and
 * a letter, so each piece starts at a key's first letter, and ends with the next key's opening quote.
 */

import { LRUCache } from "lru-cache";
import { fullDescription, toolCautions, toolPurpose } from "../../catalog/description.js";
import { WRAPPER_CLASSES, type Wrapper } from "../../domain/safety-class.js";
import type { Tool } from "../../domain/tool.js";
import { toShape } from "../../domain/tool-shapes.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { firstSentence, shorten } from "../../lib/text.js";
import { compactSchema, withShortDescriptions } from "./compact-schema.js";
import { toSignature } from "./signature.js";

const ABRIDGED_DESCRIPTION_LENGTH = 600;
const SUMMARY_LENGTH = 140;
const OPTIONAL_ARGUMENT_BYTES = 160;

/** The ways to give a tool, from the fewest tokens to the most. */
const FORMS = {
  /** For a tool whose schema the client has already. */
  summary: ["summary"],
  /** Its required arguments only. */
  bare: ["summary", "requiredArguments"],
  signature: ["summary", "signature"],
  lean: ["summary", "leanSchema"],
  schema: ["summary", "schema"],
  abridged: ["abridged", "schema"],
  whole: ["description", "schema"],
} as const;
export type Form = keyof typeof FORMS;
type PieceName = (typeof FORMS)[Form][number];

export const OPENING = '{"tools":[{"';
export const CUT_NOTE = "Cut to fit max_tokens. A query of tool names alone gives their whole schemas.";

/** What follows an entry: another, the reply's other keys, or nothing. */
export const ENTRY_ENDINGS = { entry: ',{"', keys: '],"', end: "]}" };

/** An object's members as one piece, which ends with the next key's opening quote. */
export function piece(members: object): string {
  return `${stringifyJson(members).slice(2, -1)},"`;
}

/** The reply's keys after `tools`, as its last piece. */
export function lastPiece(members: object): string {
  return stringifyJson(members).slice(2);
}

export function closingPiece(wrapper: Wrapper, next: keyof typeof ENTRY_ENDINGS): string {
  return `call_with":"${wrapper}"}${ENTRY_ENDINGS[next]}`;
}

/** The pieces that belong to no one tool. */
export const COMMON_PIECES: ReadonlySet<string> = new Set([
  OPENING,
  lastPiece({ note: CUT_NOTE }),
  ...(Object.keys(WRAPPER_CLASSES) as Wrapper[]).flatMap((wrapper) =>
    (["entry", "keys", "end"] as const).map((next) => closingPiece(wrapper, next)),
  ),
]);

const shortDescription = (tool: Tool) => toolPurpose(tool) || (tool.title ?? "");
const described = (tool: Tool, description: string) => piece({ name: tool.id, description });
const abridge = (text: string) =>
  text.length > ABRIDGED_DESCRIPTION_LENGTH ? shorten(text, ABRIDGED_DESCRIPTION_LENGTH) : text;
const summarise = (tool: Tool) =>
  tool.metadata.summary
    ? shorten(tool.metadata.summary, SUMMARY_LENGTH)
    : firstSentence(shortDescription(tool), SUMMARY_LENGTH);

const WRITERS: Record<PieceName, (tool: Tool) => string> = {
  description: (tool) => described(tool, fullDescription(tool) || shortDescription(tool)),
  abridged: (tool) => described(tool, [shortDescription(tool), ...toolCautions(tool)].map(abridge).join("\n")),
  summary: (tool) => described(tool, summarise(tool)),
  schema: (tool) => piece({ inputSchema: compactSchema(tool.inputSchema) }),
  leanSchema: (tool) => piece({ inputSchema: withShortDescriptions(compactSchema(tool.inputSchema)) }),
  signature: (tool) => piece({ signature: toSignature(tool.inputSchema, OPTIONAL_ARGUMENT_BYTES) }),
  requiredArguments: (tool) => piece({ signature: toSignature(tool.inputSchema, 0) }),
};

/** Writes each piece when it is first asked for, as most replies need two of the seven. */
function createWriter(tool: Tool): (name: PieceName) => string {
  const written: Partial<Record<PieceName, string>> = {};
  return (name) => (written[name] ??= WRITERS[name](tool));
}

/** Fitting a reply tries the same few tools in many forms. */
const writers = new LRUCache<Tool, ReturnType<typeof createWriter>>({ max: 500, memoMethod: createWriter });

/** An entry up to the keys that vary by search, and `call_with`. */
export function entryPieces(tool: Tool, form: Form): string[] {
  return FORMS[form].map(writers.memo(tool));
}

/** The definition that `provision` gives by default, as the text whose tokens are counted. */
export const definitionText = (tool: Tool): string => warnedDefinitionText(tool, undefined);

export function warnedDefinitionText(tool: Tool, notice: string | undefined): string {
  const description = fullDescription(tool, notice);
  return stringifyJson(toShape("mcp", { name: tool.id, description, inputSchema: tool.inputSchema }));
}

/** The texts to count at sync, beside `COMMON_PIECES`, so that replies about this tool need no tokenizer. */
export const textsToCount = (tool: Tool): string[] => [
  definitionText(tool),
  ...(Object.keys(WRITERS) as PieceName[]).map(createWriter(tool)),
];
