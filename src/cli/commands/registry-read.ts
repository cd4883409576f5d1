import type { Tool } from "../../domain/tool.js";
import { toolVersion } from "../../features/registry/changes/history.js";
import { writeYaml } from "../../features/registry/formats/yaml.js";
import type { ToolFilter } from "../../features/registry/tools/filter.js";
import { inventoryEntries, inventoryTool } from "../../http/inventory.js";
import { type GlobalOptions, report } from "../session.js";
import { fileLines } from "../terminal/output.js";
import { paragraphs, table } from "../terminal/table.js";
import { counted, localTime, paint } from "../terminal/text.js";
import { descriptionColumn, idColumn, safetyColumn } from "../tool-columns.js";

export function list(options: GlobalOptions & ToolFilter): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { registry } = gateway;
    const { origin = ["registered"] as const, status = ["active", "quarantined", "invalid"] as const } = options;
    if (origin.includes("synced")) await gateway.catalog.waitForListings();
    const tools = registry.list(caller, { ...options, origin, status }).sort((a, b) => (a.id < b.id ? -1 : 1));
    const rows = () =>
      table<{ tool: Tool }>(
        tools.map((tool) => ({ tool })),
        [
          idColumn,
          { heading: "VERSION", cell: ({ tool }) => String(registry.currentVersion(tool)) },
          { heading: "STATUS", cell: ({ tool }) => tool.status },
          safetyColumn,
          descriptionColumn,
        ],
      );
    return {
      json: async () => ({ tools: await inventoryEntries(gateway, caller, tools) }),
      lines: () => paragraphs(tools.length > 0 ? rows() : [], [`${counted(tools.length, "tool")}.`]),
    };
  });
}

export function show(options: GlobalOptions & { at?: number }, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { id } = await inventoryTool(gateway, caller, name);
    const { tool, version, changed_at } = await toolVersion(gateway, caller, id, options.at);
    const heading = paint.dim(`# ${id}, version ${version} of ${localTime(Date.parse(changed_at))}`);
    return {
      json: () => ({ ...tool, tool_id: id, registry_version: version }),
      lines: () => [heading, ...fileLines(writeYaml(tool))],
    };
  });
}
