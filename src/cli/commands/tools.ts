import { fullDescription } from "../../catalog/description.js";
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { Gateway } from "../../gateway.js";
import { inventoryEntries, inventoryTool } from "../../http/inventory.js";
import { warnOfFailures } from "../servers.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import { jsonText } from "../terminal/output.js";
import { facts, paragraphs, table } from "../terminal/table.js";
import { counted, figure, paint, plainText } from "../terminal/text.js";
import { descriptionColumn, idColumn, safetyColumn } from "../tool-columns.js";

interface Row {
  tool: Tool;
  /** Why the caller can't use it. */
  unusable?: string;
}

function rowFor(gateway: Gateway, caller: Caller, tool: Tool): Row {
  const decision = gateway.catalog.decide(caller, tool);
  return decision.action === "deny" ? { tool, unusable: decision.reason } : { tool };
}

async function documents(gateway: Gateway, caller: Caller, rows: Row[]) {
  const tools = rows.map(({ tool }) => tool);
  const entries = await inventoryEntries(gateway, caller, tools);
  return entries.map((entry, index) => ({ ...entry, unusable: rows[index]?.unusable }));
}

function oneTool(gateway: Gateway, caller: Caller, row: Row): Report {
  const { tool, unusable } = row;
  const description = fullDescription(tool);
  const schema = (heading: string, value: unknown) => (value ? [paint.dim(heading), jsonText(value)] : []);
  return {
    json: async () => (await documents(gateway, caller, [row]))[0],
    lines: () =>
      paragraphs(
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
          Sensitivity: tool.sensitivity,
          Warning: gateway.catalog.view(caller).deprecationOf(tool)?.message,
          "Not usable": unusable,
        }),
        description ? [plainText(description).trim()] : [],
        schema("Input schema", tool.inputSchema),
        schema("Output schema", tool.outputSchema),
      ),
  };
}

function toolList(gateway: Gateway, caller: Caller, rows: Row[], all: boolean): Report {
  const usable = rows.filter(({ unusable }) => !unusable);
  const rest = rows.filter(({ unusable }) => unusable);
  const others = rest.length > 0 ? ` ${figure(rest.length)} can't be used${all ? "" : ": --all says why"}.` : "";
  return {
    json: async () => ({ tools: await documents(gateway, caller, all ? rows : usable) }),
    lines: () =>
      paragraphs(
        usable.length > 0 ? table(usable, [idColumn, safetyColumn, descriptionColumn]) : [],
        usable.flatMap(({ tool }) => {
          const deprecation = gateway.catalog.view(caller).deprecationOf(tool);
          return deprecation ? `${tool.id}: ${deprecation.message}` : [];
        }),
        all && rest.length > 0
          ? table<Row>(rest, [idColumn, { heading: "WHY IT CAN'T BE USED", cell: ({ unusable = "" }) => unusable }])
          : [],
        [`${counted(usable.length, "usable tool")}.${others}`],
      ),
  };
}

export function run(options: GlobalOptions & { all?: boolean }, name?: string): Promise<void> {
  return report(options, async ({ gateway, caller, log }) => {
    if (name !== undefined)
      return oneTool(gateway, caller, rowFor(gateway, caller, await inventoryTool(gateway, caller, name)));
    await gateway.catalog.waitForListings();
    warnOfFailures(gateway.servers.list(caller), log);
    const rows = gateway.catalog.inventory(caller).map((tool) => rowFor(gateway, caller, tool));
    return toolList(gateway, caller, rows, options.all === true);
  });
}
