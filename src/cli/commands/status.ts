import type { ServerStatus } from "../../catalog/server-status.js";
import type { GatewayStatus } from "../../features/operations/operations.js";
import { serverColumns, serverDocument, serverNotes } from "../servers.js";
import { type GlobalOptions, report } from "../session.js";
import { facts, paragraphs, table } from "../terminal/table.js";
import { duration, figure } from "../terminal/text.js";

function searchFact({ mode, model, embedded, total, degraded = "" }: GatewayStatus["search"]): string {
  const vectors = model ? ` (${model}: ${figure(embedded)} of ${figure(total)} tools embedded)` : "";
  return `${mode === "hybrid" ? "by meaning and keyword" : "by keyword only"}${vectors}. ${degraded}`;
}

function serverTable(servers: ServerStatus[]): string[] {
  if (servers.length === 0) return ["There are no servers."];
  return table(
    servers.map((server) => ({ server })),
    [
      ...serverColumns,
      { heading: "TRANSPORT", cell: ({ server }) => (server.transport === server.state ? "" : server.transport) },
      {
        heading: "LISTED",
        cell: ({ server: { listedAt } }) => (listedAt ? `${duration(Date.now() - listedAt)} ago` : ""),
      },
    ],
  );
}

function instanceTable(servers: ServerStatus[]): string[] {
  const rows = servers.flatMap(({ name, instances = [] }) => instances.map((instance) => ({ name, ...instance })));
  if (rows.length === 0) return [];
  return table(rows, [
    { heading: "SERVER", cell: ({ name }) => name },
    { heading: "INSTANCE", cell: ({ id }) => id },
    { heading: "STATE", cell: ({ state }) => state },
    { heading: "VERSION", cell: ({ version = "" }) => version },
    { heading: "TENANT", cell: ({ tenant = "" }) => tenant },
    { heading: "REGION", cell: ({ region = "" }) => region },
    { heading: "CAUSE", cell: ({ reason = "" }) => reason },
  ]);
}

export function run(options: GlobalOptions): Promise<void> {
  return report(options, async ({ gateway }) => {
    const { workspace, configFile, dataDir, store, servers, toolCount, search, storeProblem, warnings } =
      await gateway.health.status();
    const quarantined = gateway.catalog.inventory().filter(({ status }) => status === "quarantined").length;
    return {
      json: () => ({
        workspace,
        config_file: configFile ?? null,
        data_dir: dataDir,
        store,
        servers: servers.map(serverDocument),
        tool_count: toolCount,
        quarantined_count: quarantined,
        search,
        store_problem: storeProblem,
        warnings,
      }),
      lines: () =>
        paragraphs(
          facts({
            Config: configFile ?? "none",
            Workspace: workspace === configFile ? undefined : workspace,
            Data: dataDir,
            Store: store,
            Problem: storeProblem,
            Tools: figure(toolCount),
            Quarantined: quarantined > 0 ? figure(quarantined) : undefined,
            Search: searchFact(search),
          }),
          serverTable(servers),
          instanceTable(servers),
          serverNotes(servers),
          servers.some(({ state }) => state === "pending") ? ["To list the pending servers, run toolcaddy sync."] : [],
        ),
    };
  });
}
