import { READ_RESULT } from "../calls/results/read-tool.js";
import type { CatalogView } from "../catalog/view.js";
import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { Wrapper } from "../domain/safety-class.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { listNames } from "../lib/text.js";
import { listEntry } from "./list-entry.js";
import { ALWAYS_LOAD, ANNOTATIONS, DOMAIN_NAMES_BYTES } from "./own-entries.js";
import { delegateEntries } from "./tools/delegate.js";
import { DEFAULT_LIMIT, DEFAULT_MAX_TOKENS } from "./tools/find-tools.js";
import { withReportProblem } from "./tools/report-problem.js";

/** Codex gives a server ten seconds to start. */
const LISTING_WAIT_MS = 8000;

/** Search quality was measured with this wording: models write far better queries for it than people do. */
const HOW_TO_ASK =
  "Find tools for a task. Write each step as a tool's own documentation would: service, action, object, without " +
  "the user's data, e.g. 'jira add comment to issue'. Separate steps with ';'.";

const WRAPPERS: Record<Wrapper, { description: string; annotations: JsonObject }> = {
  call_read_tool: { description: "Call a found tool that only reads.", annotations: ANNOTATIONS.call_read_tool },
  call_tool: { description: "Call a found tool that writes.", annotations: ANNOTATIONS.call_tool },
  call_destructive_tool: {
    description: "Call a found tool that deletes, runs code or changes access.",
    annotations: ANNOTATIONS.call_destructive_tool,
  },
};

// Some model stacks read an object with no declared keys as one that must be empty.
const ONE_CALL = { name: { type: "string" }, arguments: { type: "object", additionalProperties: true } };
const CALL_SCHEMA = {
  type: "object",
  properties: { ...ONE_CALL, calls: { type: "array", items: { type: "object", properties: ONE_CALL } } },
};

function findToolsEntry({ domains }: CatalogView): JsonObject {
  const names = domains.map(({ name }) => name);
  const named = names.length > 0 ? ` Domains: ${listNames(names, DOMAIN_NAMES_BYTES)}.` : "";
  return {
    name: "find_tools",
    description: `${HOW_TO_ASK}${named} Tool names as the query give whole schemas. A domain alone lists its tools; no arguments, the domains.`,
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string" },
        domain: { type: "string" },
        limit: { type: "integer", default: DEFAULT_LIMIT },
        max_tokens: { type: "integer", default: DEFAULT_MAX_TOKENS },
        offset: { type: "integer" },
      },
    },
    annotations: { readOnlyHint: true },
    _meta: ALWAYS_LOAD,
  };
}

function coreEntries(view: CatalogView, names: readonly string[], taken: readonly unknown[]): JsonObject[] {
  return [...new Set(names.flatMap((name) => view.get(name) ?? []))].map((tool) => {
    const name = tool.alias && !taken.includes(tool.alias) ? tool.alias : tool.id;
    const { _meta, ...entry } = listEntry(tool, name, view);
    return { ...entry, _meta: { ...(isJsonObject(_meta) && _meta), ...ALWAYS_LOAD } };
  });
}

/** The list in `delegate` mode, as it stands now. */
export function delegateList(gateway: Gateway, caller: Caller): JsonObject[] {
  const own = delegateEntries(gateway, caller);
  const ownNames = own.map(({ name }) => name);
  const core = coreEntries(gateway.catalog.view(caller), gateway.config.coreTools, ownNames);
  return [...core, ...own.map((entry) => ({ ...entry, _meta: ALWAYS_LOAD }))];
}

/** What `tools/list` answers. It changes with the catalog, and never with what a connection has done. */
export async function listTools(gateway: Gateway, caller: Caller): Promise<JsonObject[]> {
  return withReportProblem(gateway, caller, await listForMode(gateway, caller));
}

async function listForMode(gateway: Gateway, caller: Caller): Promise<JsonObject[]> {
  const { toolExposureMode: exposure, coreTools } = gateway.config;
  if (exposure === "direct_flat") {
    await gateway.catalog.waitForListings({ waitMs: LISTING_WAIT_MS });
    const view = gateway.catalog.view(caller);
    return view.tools.map((tool) => listEntry(tool, tool.alias ?? tool.id, view));
  }

  if (exposure === "delegate") {
    await gateway.catalog.waitForListings({ waitMs: LISTING_WAIT_MS });
    return delegateList(gateway, caller);
  }

  const enough = () => coreTools.every((name) => gateway.catalog.view(caller).get(name));
  if (!enough()) await gateway.catalog.waitForListings({ waitMs: LISTING_WAIT_MS, enough });
  const view = gateway.catalog.view(caller);
  const own = [
    findToolsEntry(view),
    ...Object.entries(WRAPPERS).map(([name, { description, annotations }]) => ({
      name,
      description: `${description} For several in order, use calls.`,
      inputSchema: CALL_SCHEMA,
      annotations,
      _meta: ALWAYS_LOAD,
    })),
    { ...READ_RESULT, annotations: { readOnlyHint: true }, _meta: ALWAYS_LOAD },
  ];
  const ownNames = own.map(({ name }) => name);
  // A large result is replaced by a preview, which no output schema would admit.
  return [...own, ...coreEntries(view, coreTools, ownNames).map(({ outputSchema: _, ...entry }) => entry)];
}

export function serverInstructions({
  toolExposureMode: exposure,
}: Pick<Config, "toolExposureMode">): string | undefined {
  if (exposure === "direct_flat") return undefined;
  if (exposure === "delegate") {
    return "A delegate tool hands a whole task to an agent with that domain's tools. Its answer is a model's words: its list of calls is what really ran.";
  }
  return "Many more tools are available than are listed. Search with find_tools before saying that you can't do something, then use a hit's call_with.";
}
