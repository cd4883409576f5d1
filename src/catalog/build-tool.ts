/** Builds a `Tool` from a listed definition: its id, class, capabilities, labels and status. */
import { type CatalogSettings, DEFAULT_CATALOG_SETTINGS, type ServerConfig } from "../config/config.js";
import { poolInstances } from "../config/source-kinds.js";
import { namesOf, SECOND_NAME, secondName, toolId, toolNameSpellings } from "../domain/ids.js";
import type { ListedTool, ToolRecord } from "../domain/listing.js";
import type { ToolMetadata } from "../domain/metadata.js";
import { annotationsFor } from "../domain/method-hints.js";
import { type SavedScript, savedScript } from "../domain/saved-script.js";
import { listedTags } from "../domain/tags.js";
import { limitFault, type Tool, type ToolDefinition } from "../domain/tool.js";
import { type HoldReason, heldBecause, reasonsToHold } from "../domain/trust.js";
import { getOrAdd } from "../lib/collections.js";
import { asObject, isJsonObject } from "../lib/json/values.js";
import { inputSchemaFault, repairInputSchema, repairOutputSchema } from "../lib/json-schema/repair/repair.js";
import { classFrom } from "../policy/classify/classify.js";
import { FILLERS, findActions, PREPOSITIONS, splitName, VERB_CLASS } from "../policy/classify/words.js";
import { sunsetAt } from "./deprecation.js";
import { definitionFacts } from "./listing-facts.js";

const NOT_PLURAL = /(ss|us|is|ics|news|series|alias|canvas|kubernetes|redis|dns|sms|aws|^.{1,2}s)$/;

/** The verb and object pairs that a name states: `create:issue` for `create_issue`, `issues.create` or `createIssues`. */
export function deriveCapabilities(name: string): string[] {
  const actions = findActions(splitName(name));
  // In `get_or_create_user` the verbs share the last one's object.
  const shared = objectAfter(actions.at(-1)?.after ?? []);
  const pairs = actions.flatMap(({ verb, before, after }) => {
    const object = objectAfter(after) ?? shared ?? objectAfter(objectBefore(before));
    return object ? [`${verb}:${object}`] : [];
  });
  return [...new Set(pairs)];
}

/** Earlier words are likely the service's name, unless they belong to the noun, as in `pull_request_create`. */
function objectBefore(words: string[]): string[] {
  return words.slice(VERB_CLASS.has(words.at(-2) ?? "") ? -2 : -1);
}

function objectAfter(words: string[]): string | undefined {
  const end = words.findIndex((word) => PREPOSITIONS.has(word));
  const nouns = (end === -1 ? words : words.slice(0, end)).filter((word) => !FILLERS.has(word));
  const head = nouns.pop();
  return head && [...nouns, singular(head)].join("_");
}

function singular(noun: string): string {
  if (NOT_PLURAL.test(noun)) return noun;
  if (/(movie|cookie|cache)s$/.test(noun)) return noun.slice(0, -1);
  return noun.replace(/ies$/, "y").replace(/(?<=ch|sh|x|ss|status|alias)es$|s$/, "");
}

/** What a tool takes from its server. */
export type ToolOwner = Pick<ServerConfig, "name"> &
  Partial<
    Pick<
      ServerConfig,
      | "description"
      | "domain"
      | "tags"
      | "requiredScopes"
      | "sensitivity"
      | "admitsTool"
      | "toolOverrides"
      | "endpoint"
      | "hasRegisteredTools"
    >
  >;

/** Most tools have no metadata, tags, scopes or questions, and a large catalog would hold an empty one of each for every tool. */
const NO_METADATA: ToolMetadata = Object.freeze({});
const NONE: readonly string[] = Object.freeze([]);

const joined = (first = NONE, second = NONE) => (first.length + second.length > 0 ? [...first, ...second] : NONE);
const withoutRepeats = (texts: readonly string[]) => (texts.length > 1 ? [...new Set(texts)] : texts);

const asText = (value: unknown) => (typeof value === "string" ? value : undefined);

function onFirstUse<Shown>(key: "inputSchema" | "outputSchema", show: (schema: unknown) => Shown): PropertyDescriptor {
  const shown = new WeakMap<object, Shown>();
  return {
    enumerable: true,
    get(this: Tool) {
      const holder = this.metadata[key] ? this.metadata : this.definition;
      if (!shown.has(holder)) shown.set(holder, show(holder[key]));
      return shown.get(holder);
    },
  };
}

const derivedCapabilities = new WeakMap<ToolDefinition, string[]>();

/** Every start builds every tool, so these are worked out only when read. Shared getters keep V8's shape for all tools the same. */
const ON_FIRST_USE = {
  capabilities: {
    enumerable: true,
    get(this: Tool) {
      const { metadata, definition } = this;
      return metadata.capabilities ?? getOrAdd(derivedCapabilities, definition, ({ name }) => deriveCapabilities(name));
    },
  },
  inputSchema: onFirstUse("inputSchema", repairInputSchema),
  outputSchema: onFirstUse("outputSchema", repairOutputSchema),
};

const classOf = (definition: ToolDefinition, method: string | undefined, inferRead: boolean) =>
  classFrom(definitionFacts(definition), annotationsFor(definition, method), inferRead);

function configOverrides(
  { name: server, toolOverrides }: ToolOwner,
  definition: ToolDefinition,
): ToolMetadata | undefined {
  return toolOverrides?.size
    ? Object.assign(
        {},
        ...namesOf(definition)
          .flatMap((name) => toolNameSpellings(server, name))
          .map((key) => toolOverrides.get(key)),
      )
    : undefined;
}

/** By MCP Apps' `ui.visibility`, or the key that OpenAI's Apps SDK had before it. */
function isHiddenFromModels({ _meta }: ToolDefinition): boolean {
  const { ui, "openai/visibility": older } = asObject(_meta);
  const visibility = asObject(ui).visibility ?? (older === "private" ? [] : "model");
  return ![visibility].flat().includes("model");
}

function toolStatus(
  owner: ToolOwner,
  definition: ToolDefinition,
  metadata: ToolMetadata,
  holds: readonly HoldReason[],
): Pick<Tool, "status" | "statusReason" | "pastSunset" | "appOnly"> {
  if (owner.admitsTool?.(...namesOf(definition)) === false) {
    return { status: "inactive", statusReason: "The config's allow and deny lists leave it out." };
  }
  if (metadata.active === false) return { status: "inactive", statusReason: 'Its "active" is set to false.' };
  if (sunsetAt(metadata) <= Date.now()) {
    return { status: "inactive", statusReason: `Its sunset was on ${metadata.sunset_on}.`, pastSunset: true };
  }
  const { inputSchema } = metadata;
  const fault =
    limitFault(definition) ?? (inputSchema ? inputSchemaFault(inputSchema) : definitionFacts(definition).schemaFault);
  if (fault) return { status: "invalid", statusReason: fault };
  if (holds.length > 0) return { status: "quarantined", statusReason: heldBecause(holds) };
  if (!isHiddenFromModels(definition)) return { status: "active" };
  return { status: "inactive", statusReason: "Its server keeps it for its app, away from models.", appOnly: true };
}

/** Only the OpenAPI driver gives second names. Any other source would use one to come under another tool's rules. */
function withoutClaimedName({ endpoint }: ToolOwner, definition: ToolDefinition): ToolDefinition {
  if (secondName(definition) === undefined || endpoint?.kind === "openapi") return definition;
  if (endpoint?.kind === "pool" && !poolInstances({ endpoint }).some((one) => one.endpoint.kind !== "openapi"))
    return definition;
  const { [SECOND_NAME]: _, ..._meta } = asObject(definition._meta);
  return { ...definition, _meta };
}

function scriptOf(
  { endpoint, hasRegisteredTools }: ToolOwner,
  name: string,
  metadata: ToolMetadata,
): SavedScript | undefined {
  if (endpoint?.kind === "scripts") return endpoint.scripts.find(({ definition }) => definition.name === name)?.script;
  return hasRegisteredTools && metadata.script ? savedScript(metadata.script, metadata.calls) : undefined;
}

/** Joins a definition with what the store and the config say about it. The config has the last word. */
export function buildTool(
  owner: ToolOwner,
  { definition: listed, fingerprint, reach }: ListedTool & Pick<Tool, "reach">,
  record?: ToolRecord,
  { inferRead, screening }: CatalogSettings = DEFAULT_CATALOG_SETTINGS,
  id = toolId(owner.name, listed.name),
): Tool {
  const definition = withoutClaimedName(owner, listed);
  const { name, annotations } = definition;
  const overrides = configOverrides(owner, definition);
  const metadata = overrides ? { ...record?.metadata, ...overrides } : (record?.metadata ?? NO_METADATA);
  const holds = record?.trust ? reasonsToHold(record.trust, fingerprint, screening.hold) : [];
  const script = scriptOf(owner, name, metadata);
  const tool: Omit<Tool, keyof typeof ON_FIRST_USE> = {
    id,
    server: owner.name,
    name,
    title: asText(definition.title) ?? (isJsonObject(annotations) ? asText(annotations.title) : undefined),
    description: metadata.description ?? asText(definition.description) ?? "",
    definition,
    fingerprint,
    changedAt: record?.changedAt ?? 0,
    reach,
    serverDescription: owner.description,
    domain: metadata.domain ?? metadata.category ?? owner.domain ?? owner.name,
    tags: withoutRepeats(joined(owner.tags, metadata.tags ?? listedTags(owner.name, definition))),
    // The catalog raises a saved script to the class of what it calls.
    safety: metadata.safety ?? (script ? "read" : classOf(definition, metadata.method, inferRead)),
    scopes: withoutRepeats(joined(owner.requiredScopes, metadata.scopes)),
    sensitivity: metadata.sensitivity ?? owner.sensitivity,
    questions: joined(metadata.questions, record?.questions?.[fingerprint]),
    metadata,
    script,
    ...toolStatus(owner, definition, metadata, holds),
  };
  return Object.defineProperties(tool, ON_FIRST_USE) as Tool;
}
