/** One server's part of the catalog: the tools built from its listing, and what its operator should be warned of. */
import { isDeepStrictEqual } from "node:util";
import { type CatalogSettings, catalogSettings, type ServerConfig } from "../config/config.js";
import { namesOf, secondName, toolId, toolNameSpellings } from "../domain/ids.js";
import type { Listing, ToolRecord } from "../domain/listing.js";
import { exampleWarnings } from "../domain/metadata.js";
import type { Tool } from "../domain/tool.js";
import { isSameList } from "../lib/incremental.js";
import { currentDefinitions } from "../sources/pool/listings.js";
import { buildTool } from "./build-tool.js";

const MAX_QUARANTINED_NAMED = 10;
/** With its definition, these decide everything else about a tool. */
const TOOL_INPUTS = [
  "fingerprint",
  "metadata",
  "script",
  "questions",
  "status",
  "statusReason",
  "domain",
  "tags",
  "safety",
  "scopes",
  "sensitivity",
  "serverDescription",
  "reach",
] as const;
const BESIDE_TOOLS = ["byAccount", "prompts", "resources", "templates", "instructions"] as const;

export interface ServerTools {
  listing: Listing;
  /** By tool id. */
  records: ReadonlyMap<string, ToolRecord>;
  tools: Tool[];
  byId: ReadonlyMap<string, Tool>;
  /** Whether any tool has a second name, or is a saved script. A snapshot reads the tools of no other server. */
  hasSecondNames: boolean;
  hasScripts: boolean;
  /** The other definitions that its instances or accounts give of those tools. */
  variants: Tool[];
  activeCount: number;
  warnings: string[];
  quarantineWarnings: string[];
}

const agreeOn = <T>(keys: readonly (keyof T)[], a: T, b: T) => keys.every((key) => isDeepStrictEqual(a[key], b[key]));

/** An unchanged tool stays the same object as in `before`, so that what was derived from it stays valid. */
export function buildServerTools(
  server: ServerConfig,
  { listing, records }: Pick<ServerTools, "listing" | "records">,
  settings: CatalogSettings,
  before: ServerTools | undefined,
): ServerTools {
  const ownSettings = catalogSettings(server, settings);
  const previous = new Map(before && [...before.tools, ...before.variants].map((tool) => [tool.fingerprint, tool]));
  const byId = new Map<string, Tool>();
  const variants: Tool[] = [];
  for (const listed of currentDefinitions(server, listing)) {
    const id = toolId(server.name, listed.definition.name);
    const built = buildTool(server, listed, records.get(id), ownSettings, id);
    const old = previous.get(built.fingerprint);
    const tool = old && agreeOn(TOOL_INPUTS, old, built) ? old : built;
    if (byId.has(tool.id)) variants.push(tool);
    else byId.set(tool.id, tool);
  }
  const tools = [...byId.values()];
  return {
    listing,
    records,
    tools,
    byId,
    hasSecondNames: tools.some(({ definition }) => secondName(definition) !== undefined),
    hasScripts: tools.some(({ script }) => script),
    variants,
    activeCount: tools.filter(({ status }) => status === "active").length,
    warnings: [...listing.warnings, ...unmatchedNames(server, tools), ...tools.flatMap(exampleWarnings)],
    quarantineWarnings: quarantineWarnings([...tools, ...variants]),
  };
}

/** Whether callers would see no difference. */
export function offersTheSame(a: ServerTools, b: ServerTools): boolean {
  return (
    isSameList(a.tools, b.tools) && isSameList(a.variants, b.variants) && agreeOn(BESIDE_TOOLS, a.listing, b.listing)
  );
}

/** A typo in a deny list or an override would otherwise leave a tool unguarded without a word. */
function unmatchedNames({ namedTools, endpoint }: ServerConfig, tools: readonly Tool[]): string[] {
  if (namedTools.length === 0) return [];
  const known = new Set(
    tools.flatMap(({ server, definition }) => namesOf(definition).flatMap((name) => toolNameSpellings(server, name))),
  );
  // A saved script that was left out has a warning of its own.
  if (endpoint.kind === "scripts") for (const { definition } of endpoint.scripts) known.add(definition.name);
  return namedTools
    .filter((name) => !known.has(name))
    .map((name) => `The config names the tool "${name}", which it does not offer.`);
}

function quarantineWarnings(tools: readonly Tool[]): string[] {
  const quarantined = tools.filter(({ status }) => status === "quarantined");
  const named = quarantined
    .slice(0, MAX_QUARANTINED_NAMED)
    .map(({ id, statusReason }) => `${id} is quarantined. ${statusReason} Run "toolcaddy quarantine ${id}".`);
  if (quarantined.length <= MAX_QUARANTINED_NAMED) return named;
  return [...named, `In all, ${quarantined.length} of its tools are quarantined. Run "toolcaddy quarantine".`];
}
