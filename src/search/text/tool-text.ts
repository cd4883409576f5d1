/** The text of a tool that search reads besides its name and description: its arguments and metadata. */
import type { Tool } from "../../domain/tool.js";
import { isJsonObject } from "../../lib/json/values.js";

export interface ArgumentText {
  /** Empty for a part of the schema that is not a property, such as an array's items. */
  name: string;
  description: string;
  choices: string[];
  topLevel: boolean;
}

const MAX_NODES = 200;
const MAX_CHOICES = 30;
const MAX_NAME_LENGTH = 80;
const MAX_DESCRIPTION_LENGTH = 400;
const BRANCHES = ["anyOf", "oneOf", "allOf", "prefixItems"];
const DEFINITIONS = ["$defs", "definitions"];

function stringChoices(values: unknown): string[] {
  if (!Array.isArray(values)) return [];
  return values
    .slice(0, MAX_CHOICES)
    .flatMap((value) => (typeof value === "string" ? value.slice(0, MAX_NAME_LENGTH) : []));
}

/**
 * The words in an input schema, which may be any JSON. The walk is breadth first and bounded, so a huge schema gives
 * its outer arguments. Definitions are read where they stand, so no reference is followed.
 */
export function argumentTexts(schema: unknown): ArgumentText[] {
  const found: ArgumentText[] = [];
  const queue = [{ name: "", node: schema, depth: 0 }];
  const enqueue = (name: string, node: unknown, depth: number) =>
    queue.length < MAX_NODES && queue.push({ name: name.slice(0, MAX_NAME_LENGTH), node, depth });

  for (const { name, node, depth } of queue) {
    const keywords = isJsonObject(node) ? node : {};
    const description = typeof keywords.description === "string" ? keywords.description : "";
    const choices = stringChoices(typeof keywords.const === "string" ? [keywords.const] : keywords.enum);
    if (name || description || choices.length > 0) {
      const topLevel = name !== "" && depth === 1;
      found.push({ name, description: description.slice(0, MAX_DESCRIPTION_LENGTH), choices, topLevel });
    }

    const { properties, items } = keywords;
    if (isJsonObject(properties)) for (const key in properties) if (!enqueue(key, properties[key], depth + 1)) break;
    if (items) enqueue("", items, depth + 1);
    for (const keyword of BRANCHES) {
      const branches = keywords[keyword];
      if (Array.isArray(branches)) for (const branch of branches) if (!enqueue("", branch, depth)) break;
    }
    for (const keyword of DEFINITIONS) {
      const definitions = keywords[keyword];
      if (isJsonObject(definitions))
        for (const key in definitions) if (!enqueue("", definitions[key], depth + 1)) break;
    }
  }
  return found;
}

/** Capabilities count only when declared, as derived ones repeat the name. */
export function toolLabels({ tags, metadata }: Tool): string[] {
  return [...tags, ...(metadata.capabilities ?? [])];
}

/** Things that a user might ask of the tool: its questions, then its examples. */
export function exampleRequests({ questions, metadata: { examples = [] } }: Tool): string[] {
  return [...questions, ...examples.map((example) => (typeof example === "string" ? example : example.description))];
}

export function errorTexts({ metadata: { errors = [] } }: Tool): string[] {
  return errors.map(({ code, description = "" }) => `${code} ${description}`);
}

export function conditionTexts({ metadata: { preconditions = [], side_effects = [] } }: Tool): string[] {
  return [...side_effects, ...preconditions];
}
