import type { Tool } from "../../domain/tool.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import { labelsOf, requestsOf } from "../metadata-text.js";
import { argumentsOf } from "../schema-text.js";
import { asWords } from "../text/words.js";

export interface Passage {
  text: string;
  weight: number;
}

/** About 128 tokens. What follows in a long description is usage detail, which blurs its meaning. */
const MAX_PASSAGE_LENGTH = 600;
const SHORT_DESCRIPTION_LENGTH = 200;
const ARGUMENT_DESCRIPTION_LENGTH = 60;
const MAX_REQUESTS = 8;
/** Shared among them, though a lone one gets only half. */
const REQUESTS_WEIGHT = 0.6;

const keys = new WeakMap<Tool, string>();

/** The texts whose embeddings are blended into a tool's one vector. */
export function passagesOf(tool: Tool): Passage[] {
  const heading = asWords(`${tool.server} ${tool.name}`.slice(0, MAX_PASSAGE_LENGTH));
  const { toolDescription = tool.description, summary } = tool.metadata;
  const description = toolDescription.slice(0, MAX_PASSAGE_LENGTH) || (summary ?? tool.title ?? "");
  const labels = [summary ?? [], labelsOf(tool).map(asWords)].flat().join(", ");
  const requests = requestsOf(tool).slice(0, MAX_REQUESTS);
  const args = argumentsOf(tool.inputSchema)
    .filter(({ topLevel }) => topLevel)
    .map(({ name, description }) => `${asWords(name)} ${description.slice(0, ARGUMENT_DESCRIPTION_LENGTH)}`.trim());
  const inputs = args.length > 0 ? ` Arguments: ${args.join(", ")}` : "";
  return [
    { weight: 0.4, text: `${heading}: ${description}` },
    { weight: 0.2, text: heading },
    { weight: 0.4, text: `${heading}: ${description.slice(0, SHORT_DESCRIPTION_LENGTH)}${inputs}` },
    ...(labels ? [{ weight: 0.15, text: `${heading}: ${labels}` }] : []),
    ...requests.map((text) => ({ weight: REQUESTS_WEIGHT / Math.max(2, requests.length), text })),
  ].map(({ weight, text }) => ({ weight, text: text.slice(0, MAX_PASSAGE_LENGTH) }));
}

/** Names a tool's vector by the texts and weights that produce it. */
export function vectorKeyOf(tool: Tool): string {
  let key = keys.get(tool);
  if (!key) {
    key = fingerprintText(JSON.stringify(passagesOf(tool)));
    keys.set(tool, key);
  }
  return key;
}
