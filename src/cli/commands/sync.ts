import type { SyncOutcome } from "../../catalog/server-status.js";
import type { Caller } from "../../domain/caller.js";
import type { Gateway } from "../../gateway.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { listTools } from "../../mcp/tool-list.js";
import { definitionText } from "../../search/reply/entries.js";
import { hasFailed, serverColumns, serverDocument, serverNotes } from "../servers.js";
import { type GlobalOptions, report } from "../session.js";
import { paragraphs, table } from "../terminal/table.js";
import { counted, figure, plainText } from "../terminal/text.js";
import { warmUp } from "../warm-up.js";

export interface ListCost {
  /** Every usable tool's definition, as a client with no gateway would load them. */
  direct: number;
  gateway: number;
}

export async function listCost(gateway: Gateway, caller: Caller): Promise<ListCost> {
  const ours = stringifyJson(await listTools(gateway, caller));
  const theirs = gateway.catalog.view(caller).tools.map((tool) => definitionText(tool));
  const [listed = 0, ...each] = await gateway.search.tokens.count([ours, ...theirs]);
  return { direct: each.reduce((sum, count) => sum + count, 0), gateway: listed };
}

function costLine(toolCount: number, { direct, gateway }: ListCost): string {
  const saving = gateway < direct ? ` (${Math.floor(100 * (1 - gateway / direct))}% fewer)` : "";
  return `Listing ${counted(toolCount, "tool")} takes ${figure(direct)} tokens. Toolcaddy's list takes ${figure(gateway)}${saving}.`;
}

function changes({ server, added, changed, removed, quarantined }: SyncOutcome & { quarantined: string[] }): string {
  if (server.state !== "ready") return "";
  const kinds = Object.entries({ added, changed, removed, quarantined }).filter(([, ids]) => ids.length > 0);
  return kinds.map(([kind, ids]) => `${figure(ids.length)} ${kind}`).join(", ") || "none";
}

export function run(options: GlobalOptions): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const synced = await gateway.sync();
    const held = gateway.catalog.inventory().filter(({ status }) => status === "quarantined");
    const outcomes = synced.map((outcome) => ({
      ...outcome,
      quarantined: held.filter(({ server }) => server === outcome.server.name).map(({ id }) => id),
    }));
    const servers = outcomes.map(({ server }) => server);
    const degraded = await warmUp(gateway);
    const keywordOnly = degraded ?? (gateway.config.embeddings.provider === "none" && "Embeddings are turned off.");
    const toolCount = gateway.catalog.view(caller).tools.length;
    const tokens = await listCost(gateway, caller);
    return {
      failed: servers.some(hasFailed),
      json: () => ({
        servers: outcomes.map(({ server, ...ids }) => ({ ...serverDocument(server), ...ids })),
        tool_count: toolCount,
        search: { mode: keywordOnly ? "keyword" : "hybrid", degraded },
        tokens,
      }),
      lines: () =>
        outcomes.length === 0
          ? ["There are no servers to sync."]
          : paragraphs(
              table(outcomes, [...serverColumns, { heading: "CHANGES", cell: changes }]),
              serverNotes(servers),
              [
                keywordOnly
                  ? `Search is by keyword only. ${plainText(keywordOnly)}`
                  : "Search is by meaning and keyword.",
                ...(toolCount > 0 ? [costLine(toolCount, tokens)] : []),
              ],
            ),
    };
  });
}
