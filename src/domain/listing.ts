/** A listing: the tools, prompts and resources that a server offers. */
import { forEachInSlices } from "../lib/async.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { LIMITS } from "../lib/limits.js";
import type { AccountListing } from "./account-listings.js";
import type { ToolMetadata } from "./metadata.js";
import { type ToolDefinition, withinLimits } from "./tool.js";
import type { Trust } from "./trust.js";

export type ProtocolEra = "legacy" | "modern";

/** How an MCP server presented itself, which is what a client is shown of it under its own name. */
export interface Handshake {
  serverInfo?: JsonObject;
  capabilities: JsonObject;
  /** The list methods that it doesn't have. */
  lacks: string[];
  /** A fingerprint of the capabilities that it was told, if they were one client's own. */
  toldOf?: string;
  /** It announced a change to its lists, as does a server that fits them to its client's capabilities. */
  changesLists?: boolean;
}

/** A listing as its source gave it, before its tools are checked and fingerprinted. */
export interface RawListing {
  tools: readonly unknown[];
  /** For a pool: the other definitions that its instances give of those tools, and which instance lists what. */
  variants?: ListedTool[];
  byInstance?: InstanceListing[];
  /** Set when accounts are offered different things. Prompts, resources and instructions are then only here. */
  byAccount?: AccountListing[];
  prompts: JsonObject[];
  resources: JsonObject[];
  templates: JsonObject[];
  /** It may serve resources that it doesn't list. */
  servesResources: boolean;
  instructions?: string;
  /** For an MCP server. */
  era?: ProtocolEra;
  handshake?: Handshake;
  /** How long the source says that the list stays fresh. */
  ttlMs?: number;
  warnings: string[];
}

/** The empty parts of a listing, for a source that has only tools. */
export const ONLY_TOOLS = { prompts: [], resources: [], templates: [], servesResources: false, warnings: [] };

export interface ListedTool {
  definition: ToolDefinition;
  fingerprint: string;
}

/** A source's latest listing, with each tool fingerprinted. */
export interface Listing extends Omit<RawListing, "tools"> {
  tools: ListedTool[];
  listedAt: number;
}

/** What the store knows of a tool beyond its definition. */
export interface ToolRecord {
  changedAt: number;
  /** The number of this definition in the tool's history. */
  version?: number;
  /** The id that whoever registered it gave it. */
  externalId?: string;
  metadata?: ToolMetadata;
  /** Written by a chat model, by the fingerprint of the definition that it was shown. */
  questions?: Record<string, string[] | undefined>;
  trust?: Trust;
}

/** The ids of the tools that a new listing adds, changes and removes. */
export interface ListingDiff {
  added: string[];
  changed: string[];
  removed: string[];
}

function isDefinition(entry: unknown): entry is ToolDefinition {
  return isJsonObject(entry) && typeof entry.name === "string" && entry.name !== "";
}

function toListedTool(entry: unknown): ListedTool | undefined {
  if (!isDefinition(entry)) return undefined;
  const definition = withinLimits(entry);
  return { definition, fingerprint: fingerprintJson(definition) };
}

const entriesOf = (raw: RawListing) => raw.tools.slice(0, LIMITS.toolsPerServer);

/** Fingerprints each definition, and sets aside, with a warning, those that can't be addressed by name. */
export const toListing = (raw: RawListing): Listing => withTools(raw, entriesOf(raw).map(toListedTool));

/** The same, letting the event loop turn as it goes. */
export async function toListingInSlices(raw: RawListing): Promise<Listing> {
  const listedAt = Date.now();
  const tools: (ListedTool | undefined)[] = [];
  await forEachInSlices(entriesOf(raw), (entry) => tools.push(toListedTool(entry)));
  return withTools(raw, tools, listedAt);
}

function withTools(raw: RawListing, tools: readonly (ListedTool | undefined)[], listedAt = Date.now()): Listing {
  const byName = new Map<string, ListedTool>();
  const warnings = new Set(raw.warnings);
  if (raw.tools.length > LIMITS.toolsPerServer) {
    warnings.add(`It lists ${raw.tools.length} tools; those past the limit of ${LIMITS.toolsPerServer} are left out.`);
  }
  for (const tool of tools) {
    if (!tool) {
      warnings.add("It lists a tool with no name, which is left out.");
      continue;
    }
    const { name } = tool.definition;
    const first = byName.get(name);
    if (!first) byName.set(name, tool);
    else if (first.fingerprint !== tool.fingerprint) {
      warnings.add(`It lists "${name}" more than once; the first definition is used.`);
    }
  }
  return { ...raw, tools: [...byName.values()], warnings: [...warnings], listedAt };
}

export function hasSameTools(one: Listing, other: Listing): boolean {
  const known = new Set(one.tools.map(({ fingerprint }) => fingerprint));
  return one.tools.length === other.tools.length && other.tools.every(({ fingerprint }) => known.has(fingerprint));
}

/**
 * How long a connected server's listing stays fresh if the server gives no time, and the least time that it may give.
 */
const DEFAULT_TTL_MS = 5 * 60_000;
export const MIN_TTL_MS = 1_000;

export const hasExpired = (listing: Listing | undefined, listedAt = listing?.listedAt ?? 0): boolean =>
  Date.now() - listedAt > Math.max(MIN_TTL_MS, listing?.ttlMs ?? DEFAULT_TTL_MS);

/** What a listing records of one instance of a pool. */
export interface InstanceRef {
  /** Changes with anything that may change what the instance lists, or for whom. */
  key: string;
  /** Absent for an instance that all tenants share. */
  tenant?: string;
  version?: string;
}

/** One list of definitions, and the instances that gave it. */
export interface InstanceListing {
  instances: InstanceRef[];
  fingerprints: string[];
}

export const allDefinitions = ({ tools, variants }: Pick<Listing, "tools" | "variants">): ListedTool[] =>
  variants?.length ? [...tools, ...variants] : tools;
