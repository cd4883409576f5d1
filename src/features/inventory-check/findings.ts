/** Each kind of fault that the inventory check reports, with its wording. */
import type { Tool } from "../../domain/tool.js";
import { isJsonObject } from "../../lib/json/values.js";
import { shorten } from "../../lib/text.js";
import type { BrokenReference, GraphEdge } from "../../search/graph/graph.js";
import { toTerms } from "../../search/text/terms.js";

/** From the most pressing to the least. */
export const FINDING_KINDS = [
  "broken_reference",
  "invalid_tool",
  "safety_mismatch",
  "missing_description",
  "not_findable",
  "duplicate",
  "vague_description",
  "token_hog",
] as const;

export interface Finding {
  kind: (typeof FINDING_KINDS)[number];
  /** A tool's id, or `agent:NAME`. */
  subject: string;
  problem: string;
  /** What to do about it. */
  advice: string;
  /** The other tools that it concerns. */
  related?: string[];
}

/** Half of a search reply's default budget. */
const HOG_TOKENS = 1000;
const MAX_VAGUE_LENGTH = 200;
/** With fewer words than this, a description has to add something to the name. */
const SENTENCE_WORDS = 4;
const QUOTE_LENGTH = 60;
const EMPTY_TERMS = new Set(
  toTerms(`tool function method endpoint api helper utility wrapper handler handle use do does perform run execute call
  process manage get return data info information thing stuff something various misc general generic operation action
  result given specific specified new all todo tbd fixme placeholder test description no none n/a available
  provided`),
);
const DESCRIPTION_ADVICE =
  'Say what it does, to what, and when to use it: at its source, or as its "description" in tool_overrides.';

const nodeToolId = (node: string) => node.replace(/^tool:/, "");

export function descriptionFindings({ id: subject, name, server, description }: Tool): Finding[] {
  if (!description.trim()) {
    return [{ kind: "missing_description", subject, problem: "It has no description.", advice: DESCRIPTION_ADVICE }];
  }
  if (description.length > MAX_VAGUE_LENGTH) return [];
  const known = new Set(toTerms(`${name} ${server}`));
  const telling = toTerms(description).filter((term) => !EMPTY_TERMS.has(term));
  const isSentence = description.trim().split(/\s+/).length >= SENTENCE_WORDS;
  if (telling.some((term) => isSentence || !known.has(term))) return [];
  const problem = `"${shorten(description.trim(), QUOTE_LENGTH)}" says no more than its name.`;
  return [{ kind: "vague_description", subject, problem, advice: DESCRIPTION_ADVICE }];
}

export function definitionFindings(tool: Tool): Finding[] {
  const { id: subject, status, statusReason = "", safety, definition, metadata } = tool;
  if (status === "invalid") {
    const advice = "Mend the definition at its source. Until then it can't be found or called.";
    return [{ kind: "invalid_tool", subject, problem: statusReason, advice }];
  }
  const claimsToRead = isJsonObject(definition.annotations) && definition.annotations.readOnlyHint === true;
  if (!claimsToRead || safety === "read" || metadata.safety) return [];
  const problem = `It claims to be read-only, but reads as ${safety}.`;
  const advice = 'Check what it does, and set its "safety" in tool_overrides.';
  return [{ kind: "safety_mismatch", subject, problem, advice }];
}

export function sizeFindings({ id: subject, description, inputSchema }: Tool, tokens: number): Finding[] {
  if (tokens <= HOG_TOKENS) return [];
  const wordy = description.length > JSON.stringify(inputSchema).length;
  const problem = `${tokens.toLocaleString("en-US")} tokens, most of them in its ${wordy ? "description" : "schema"}.`;
  const advice = wordy
    ? 'Give it a shorter "description" in tool_overrides.'
    : "Trim the schema or split the tool at its source, and keep it out of core_tools.";
  return [{ kind: "token_hog", subject, problem, advice }];
}

export function repeatFinding(subject: string): Finding {
  const advice = "Give each tool of a server its own name: only the first definition is used.";
  return { kind: "duplicate", subject, problem: "Its server lists this name more than once.", advice };
}

/** An operator who has declared the conflict knows of it already. */
export function lookAlikeFindings({ kind, origin, from, to, reason }: GraphEdge): Finding[] {
  if (kind !== "conflicts_with" || origin === "declared") return [];
  const advice = "If they do one job, drop one with deny_tools. If not, say in each description what sets it apart.";
  const other = nodeToolId(to);
  return [
    { kind: "duplicate", subject: nodeToolId(from), problem: `Like ${other}: ${reason}.`, advice, related: [other] },
  ];
}

export function referenceFinding({ from, key, target }: BrokenReference): Finding {
  return {
    kind: "broken_reference",
    subject: nodeToolId(from),
    problem: `Its "${key}" names ${target}, which matches no active tool.`,
    advice: 'Correct the id ("toolcaddy tools --all" lists them), or bring back its server.',
  };
}

/** `related` is what a search for the tool's own description found in its place. */
export function notFindableFinding(subject: string, related: string[]): Finding {
  const problem = related[0] ? `It finds ${related.slice(0, 2).join(", ")} instead.` : "It finds nothing.";
  const advice = 'Open the description with what only this tool does, or add "questions" in tool_overrides.';
  return { kind: "not_findable", subject, problem, advice, related };
}
