/** How commands show a server's state. */
import type { ServerStatus } from "../../catalog/server-status.js";
import type { Log } from "../../lib/log.js";
import type { Column } from "./table.js";
import { figure, paint, plainText } from "./text.js";

const STATE_COLOURS = {
  ready: paint.green,
  pending: paint.yellow,
  disabled: paint.dim,
  down: paint.red,
  broken: paint.red,
};

export const serverColumns: Column<ServerStatus>[] = [
  { heading: "SERVER", cell: ({ name }) => name, colour: (name) => paint.bold(name) },
  { heading: "STATE", cell: ({ state }) => state, colour: (text, { state }) => STATE_COLOURS[state](text) },
  { heading: "TOOLS", cell: ({ toolCount }) => figure(toolCount), align: "right" },
];

export const hasFailed = ({ state }: ServerStatus) => state === "down" || state === "broken";

function failure({ name, state, reason = "" }: ServerStatus): string {
  // The reason that a server is down is a whole sentence, which names it.
  return state === "down" ? reason : `Server "${name}" is ${state}: ${reason}`;
}

export function warnOfFailures(servers: readonly ServerStatus[], log: Log): void {
  for (const server of servers.filter(hasFailed)) log.warn(failure(server));
}

/** Failures and warnings in full, to go under a table that has no room for them. */
export function serverNotes(servers: readonly ServerStatus[]): string[] {
  return servers
    .flatMap((server) => [
      ...(hasFailed(server) ? [failure(server)] : []),
      ...server.warnings.map((warning) => `${server.name}: ${warning}`),
    ])
    .map((note) => plainText(note).trimEnd().replaceAll("\n", "\n  "));
}
