/** Reading the catalog's tools, and exporting the registered ones. */
import { z } from "zod";
import { fullDescription } from "../catalog/description.js";
import { isLegalId } from "../domain/ids.js";
import type { Tool } from "../domain/tool.js";
import { EXPORT_SHAPES } from "../domain/tool-shapes.js";
import { FILE_FORMATS } from "../features/registry/formats/file-format.js";
import { exportTools } from "../features/registry/formats/import-export.js";
import { writeTools } from "../features/registry/formats/tool-file.js";
import { firstSorted } from "../lib/collections.js";
import { jsonObject } from "../lib/json/object-schema.js";
import { counted } from "../lib/text.js";
import { repeated } from "./flags.js";
import { type Context, download, etagOf, operation } from "./operation.js";
import {
  count,
  cursor,
  flag,
  nextCursor,
  pageSize,
  pendingServers,
  registryEntry,
  safetyClass,
  text,
  texts,
  toolId,
  toolOrigin,
  toolStatus,
} from "./schemas.js";
import { warnOfFailures } from "./text/servers.js";
import { table } from "./text/table.js";
import { facts, figure, jsonText, paint, paragraphs, plainText, sentences } from "./text/text.js";
import { aboutColumns, entryEtag, idColumn, registryEntries, versionedEntry } from "./tool-entries.js";

const LISTED_BY_DEFAULT = ["active", "quarantined", "invalid"] as const;
const MEDIA_TYPES = { json: "application/json", jsonl: "application/x-ndjson", yaml: "application/yaml" };

const toolFilter = z
  .object({
    server: texts("Only the tools of these servers"),
    domain: text("Only those in this domain"),
    tag: texts("Only those with any of these tags"),
    capability: texts("Only those with any of these, such as `create:issue`"),
    safety: z.array(safetyClass).describe("Only these classes"),
    status: z.array(toolStatus).describe("Only these statuses. By default, a list leaves out `inactive`"),
    owner: texts("Only those with one of these owners"),
    environment: texts("Only those in one of these environments"),
    sensitivity: texts("Only those with one of these labels"),
    origin: z.array(toolOrigin).describe("Only these origins. Commands and exports default to `registered`"),
    text: text("Words that must all be in its id, title, description or summary").max(500),
  })
  .partial().shape;
export const filterFlags = { server: repeated("--server <name>"), owner: repeated("--owner <name>") };

export const exportOptions = {
  ...toolFilter,
  shape: z
    .enum(EXPORT_SHAPES)
    .default("toolcaddy")
    .describe(
      "How each tool is written. Only `toolcaddy` has servers, metadata and, by default, tools that are not active",
    ),
};

// Pages are in order of id and a cursor holds the last one given, so a change between pages repeats and skips nothing.
const byId = (a: Tool, b: Tool) => (a.id < b.id ? -1 : 1);
const cursorAfter = (id: string) => Buffer.from(id).toString("base64url");
const idInCursor = (cursor = "") => Buffer.from(cursor, "base64url").toString();

const facet = z.array(z.object({ value: z.string(), count: z.int() }));
const toolPage = z.object({
  tools: z.array(registryEntry),
  next_cursor: nextCursor,
  total: count("Tools that match, on all pages"),
  facets: z
    .object({ server: facet, domain: facet, safety: facet, status: facet, tag: facet })
    .optional()
    .describe("The commonest values of each filter, counted among the tools that pass the other filters"),
  pending_servers: pendingServers,
});
export type ToolPage = z.infer<typeof toolPage>;

const usableEntry = registryEntry.extend({ unusable: text("Why you can't use it").optional() });

/** A tool, with the reason if the caller can't use it. */
function withVerdict(tool: Tool, { gateway, caller }: Context) {
  const decision = gateway.catalog.decide(caller, tool);
  return { tool, unusable: decision.action === "deny" ? decision.reason : undefined };
}
type JudgedTool = ReturnType<typeof withVerdict>;

async function usableEntries(rows: JudgedTool[], context: Context) {
  const tools = rows.map(({ tool }) => tool);
  return (await registryEntries(tools, context)).map((entry, at) => ({ ...entry, unusable: rows[at]?.unusable }));
}

export const operations = [
  operation({
    name: "listTools",
    summary: "List tools",
    description:
      "An admin sees every tool, even those that the policy hides. Others see the tools that they may use or change. Tools come in order of id, so one that exists throughout is given exactly once. On a cold start it waits up to five seconds for servers that were never listed.",
    access: "anyone",
    input: {
      ...toolFilter,
      limit: pageSize(1000, 100),
      cursor: cursor.refine(
        (given) => !given || isLegalId(idInCursor(given)),
        "expected the next_cursor of an earlier page",
      ),
      facets: count("Adds `facets`, with so many values of each").min(1).max(1000).optional(),
    },
    output: toolPage,
    async run({ limit, cursor, facets, status, ...given }, context) {
      const { gateway, caller } = context;
      const filter = { ...given, status: status ?? LISTED_BY_DEFAULT };
      const matching = await gateway.registry.tools(caller, filter);
      const after = idInCursor(cursor);
      const remaining = firstSorted(
        matching.filter(({ id }) => id > after),
        limit + 1,
        byId,
      );
      const last = remaining.length > limit ? remaining[limit - 1] : undefined;
      return {
        tools: await registryEntries(remaining.slice(0, limit), context),
        next_cursor: last ? cursorAfter(last.id) : null,
        total: matching.length,
        facets: facets ? gateway.registry.facets(caller, filter, facets) : undefined,
        pending_servers: gateway.servers.list(caller).flatMap(({ name, state }) => (state === "pending" ? name : [])),
      };
    },
    route: "GET /tools/registry",
    http: { etag: etagOf },
  }),

  operation({
    name: "getTool",
    summary: "Read a tool, whatever its status",
    access: "anyone",
    input: { tool_id: toolId },
    output: registryEntry,
    async run({ tool_id }, { gateway: { registry }, caller }) {
      const found = await registry.tool(caller, tool_id);
      // Read again with its version, so that a write between the two can't give old content a new tag.
      const tool = registry.get(caller, found.id) ?? found;
      return { tool, version: registry.currentVersion(tool) };
    },
    json: versionedEntry,
    route: "GET /tools/registry/{tool_id}",
    http: { etag: entryEtag },
  }),

  operation({
    name: "exportTools",
    summary: "Export the registered tools that you manage, as a file that can be imported",
    access: "anyone",
    input: { ...exportOptions, format: z.enum(FILE_FORMATS).default("json") },
    output: download,
    async run({ format, shape, ...filter }, { gateway, caller }) {
      const tools = await exportTools(gateway.registry, caller, shape, filter);
      return { name: `tools.${format}`, type: MEDIA_TYPES[format], pieces: writeTools(tools, format) };
    },
    route: "GET /tools/registry/export",
    http: {
      produces: {
        [MEDIA_TYPES.json]: z.object({ tools: z.array(jsonObject) }),
        [MEDIA_TYPES.jsonl]: z.string(),
        [MEDIA_TYPES.yaml]: z.string(),
      },
    },
  }),

  operation({
    name: "listUsableTools",
    summary: "List the tools that you can use",
    description: "Servers that were never listed are listed first.",
    access: "anyone",
    input: { all: flag("Also list the tools that can't be used, and why") },
    output: z.object({ tools: z.array(usableEntry) }),
    async run({ all }, context) {
      const { gateway, caller, log } = context;
      warnOfFailures(await gateway.servers.listed(caller), log);
      return { all, rows: gateway.catalog.inventory(caller).map((tool) => withVerdict(tool, context)) };
    },
    json: async ({ all, rows }: { all?: boolean; rows: JudgedTool[] }, context) => ({
      tools: await usableEntries(all ? rows : rows.filter(({ unusable }) => !unusable), context),
    }),
    command: {
      usage: "tools",
      takesProfile: true,
      text({ all, rows }, { gateway, caller }) {
        const view = gateway.catalog.view(caller);
        const usable = rows.filter(({ unusable }) => !unusable);
        const rest = rows.filter(({ unusable }) => unusable);
        const others = rest.length > 0 ? ` ${figure(rest.length)} can't be used${all ? "" : ": --all says why"}.` : "";
        return paragraphs(
          table(usable, [idColumn, ...aboutColumns]),
          usable.flatMap(({ tool }) =>
            sentences(view.deprecationOf(tool)?.message).map((text) => `${tool.id}: ${text}`),
          ),
          table<JudgedTool>(all ? rest : [], [
            idColumn,
            { heading: "WHY IT CAN'T BE USED", cell: ({ unusable }) => unusable },
          ]),
          [`${counted(usable.length, "usable tool")}.${others}`],
        );
      },
    },
  }),

  operation({
    name: "showTool",
    summary: "Show a tool, with its whole description and its schemas",
    access: "anyone",
    input: { tool_id: toolId },
    output: usableEntry,
    run: async ({ tool_id }, context) =>
      withVerdict(await context.gateway.registry.tool(context.caller, tool_id), context),
    json: async (row: JudgedTool, context) => (await usableEntries([row], context))[0] as z.output<typeof usableEntry>,
    command: {
      usage: "tools <tool-id>",
      takesProfile: true,
      text({ tool, unusable }, { gateway, caller }) {
        const description = fullDescription(tool);
        const decision = gateway.catalog.decide(caller, tool);
        const schema = (heading: string, value: unknown) => (value ? [paint.dim(heading), jsonText(value)] : []);
        return paragraphs(
          facts({
            Tool: tool.id,
            Alias: tool.alias,
            Server: tool.server,
            Domain: tool.domain,
            Safety: tool.safety,
            Tags: tool.tags.join(", "),
            Capabilities: tool.capabilities.join(", "),
            Version: tool.metadata.version,
            Changelog: tool.metadata.changelog_url,
            Owner: tool.metadata.owner,
            Environment: tool.metadata.environment,
            "Cost center": tool.metadata.cost_center,
            Sensitivity: tool.sensitivity,
            Warning: gateway.catalog.view(caller).deprecationOf(tool)?.message,
            "Not usable": unusable,
            "Needs confirming": decision.action === "confirm" ? decision.reason : undefined,
          }),
          description ? [plainText(description).trim()] : [],
          schema("Input schema", tool.inputSchema),
          schema("Output schema", tool.outputSchema),
        );
      },
    },
  }),

  operation({
    name: "listRegisteredTools",
    summary: "List the registered tools, with their status and version",
    access: "anyone",
    input: toolFilter,
    output: z.object({ tools: z.array(registryEntry) }),
    async run(filter, { gateway, caller }) {
      const tools = await gateway.registry.tools(caller, {
        origin: ["registered"],
        status: LISTED_BY_DEFAULT,
        ...filter,
      });
      return tools.toSorted(byId);
    },
    json: async (tools: Tool[], context) => ({ tools: await registryEntries(tools, context) }),
    command: {
      usage: "registry list",
      flags: filterFlags,
      text: (tools, { gateway }) =>
        paragraphs(
          table(
            tools.map((tool) => ({ tool })),
            [
              idColumn,
              { heading: "VERSION", cell: ({ tool }) => String(gateway.registry.currentVersion(tool)) },
              { heading: "STATUS", cell: ({ tool }) => tool.status },
              ...aboutColumns,
            ],
          ),
          [`${counted(tools.length, "tool")}.`],
        ),
    },
  }),
];
