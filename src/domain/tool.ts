/** A tool: the definition that its source lists, and what the catalog makes of it. */
import { type JsonObject, nestsDeeper } from "../lib/json/values.js";
import { LIMITS, overNesting, overSize } from "../lib/limits.js";
import type { AccountVisibility } from "./account-listings.js";
import type { ToolMetadata } from "./metadata.js";
import type { SafetyClass } from "./safety-class.js";
import type { SavedScript } from "./saved-script.js";

/** The tenants whose instances list a definition and, where those differ, the accounts that were given it. */
export type Visibility = ({ only: string[] } | { except: string[] }) & { accounts?: AccountVisibility };

export const isVisibleToTenant = (reach: Visibility | undefined, tenant: string) =>
  !reach || ("only" in reach ? reach.only.includes(tenant) : !reach.except.includes(tenant));

/** A tool as its source lists it, unknown keys included. Only the name is sure to be well formed. */
export interface ToolDefinition extends JsonObject {
  name: string;
}

/** Says whether a tool is one of some set. Its answers never change, so work can be cached by its identity. */
export interface Admits {
  (tool: Tool): boolean;
  /** All that it admits, in the catalog's order. Reading this is much quicker than asking about each tool. */
  tools(): readonly Tool[];
}

export type ToolStatus = "active" | "inactive" | "quarantined" | "invalid";

/** A tool in the catalog: its current definition, with the operator's metadata applied. Never mutated. */
export interface Tool {
  id: string;
  server: string;
  /** Its own name at its source. */
  name: string;
  /** The bare name, when its server has `prefix: false` and no other tool claims that name. */
  alias?: string;
  title?: string;
  /** The operator's, else the source's, else empty. */
  description: string;
  /** Repaired so that clients accept it. Calls are validated against the one in `metadata`, else in `definition`. */
  inputSchema: JsonObject;
  /** Repaired in the same way. Its root may be of any type. */
  outputSchema?: JsonObject;
  definition: ToolDefinition;
  fingerprint: string;
  /** When this definition became the current one, in milliseconds since the epoch. */
  changedAt: number;
  /** Set when only some tenants' instances list this definition. */
  reach?: Visibility;
  serverDescription?: string;
  domain: string;
  tags: readonly string[];
  /** Verb and object pairs, such as `create:issue`. */
  capabilities: readonly string[];
  safety: SafetyClass;
  /**
   * The class in the catalog. It is set only on one call's copy of the tool, whose SQL statement has raised `safety`.
   */
  raisedFrom?: SafetyClass;
  /** The scopes that a caller needs: all of the tool's own, and all of its server's. */
  scopes: readonly string[];
  sensitivity?: string;
  status: ToolStatus;
  /** Why the status is not `active`. */
  statusReason?: string;
  /** Set when it is inactive because its `sunset_on` has passed. */
  pastSunset?: true;
  /** Set when it is inactive only because its server keeps it for an MCP App, away from models. */
  appOnly?: true;
  /** Requests that it would answer, in a user's words: the operator's, then those that a chat model wrote. */
  questions: readonly string[];
  metadata: ToolMetadata;
  /** Set on a saved script. */
  script?: SavedScript;
}

/** Marks a definition that was over a limit. It is stored, so the key and its values can never change. */
const OVER_LIMIT = "toolcaddy/over_limit";

const REASONS = new Map<unknown, string>([
  ["nesting", `Its definition is ${overNesting(LIMITS.definitionNesting)}.`],
  ["description", `Its description is over the limit of ${LIMITS.descriptionLength} characters.`],
  ["size", `Its definition is ${overSize(LIMITS.definitionBytes)}.`],
]);

function limitPassed(definition: ToolDefinition): string | undefined {
  const { description } = definition;
  if (nestsDeeper(definition, LIMITS.definitionNesting)) return "nesting";
  if (typeof description === "string" && description.length > LIMITS.descriptionLength) return "description";
  return Buffer.byteLength(JSON.stringify(definition)) > LIMITS.definitionBytes ? "size" : undefined;
}

/** A definition past a limit is cut down to its name and a mark, so that nothing has to store or walk it. */
export function withinLimits(definition: ToolDefinition): ToolDefinition {
  const limit = limitPassed(definition);
  return limit ? { name: definition.name, [OVER_LIMIT]: limit } : definition;
}

/** Why `withinLimits` cut this definition down, if it did. */
export function limitFault(definition: ToolDefinition): string | undefined {
  return REASONS.get(definition[OVER_LIMIT]);
}
