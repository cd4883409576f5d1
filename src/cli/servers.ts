/** How the commands show a server's state. */

import type { ServerStatus } from "../catalog/server-status.js";
import type { Log } from "../lib/log.js";
import type { Column } from "./terminal/table.js";
import { figure, paint, plainText } from "./terminal/text.js";

const STATE_COLOURS = {
  ready: paint.green,
  pending: paint.yellow,
  disabled: paint.dim,
  down: paint.red,
  broken: paint.red,
};

export const serverColumns: Column<{ server: ServerStatus }>[] = [
  { heading: "SERVER", cell: ({ server }) => server.name, colour: (name) => paint.bold(name) },
  {
    heading: "STATE",
    cell: ({ server }) => server.state,
    colour: (text, { server }) => STATE_COLOURS[server.state](text),
  },
  { heading: "TOOLS", cell: ({ server }) => figure(server.toolCount), align: "right" },
];

export function hasFailed({ state }: ServerStatus): boolean {
  return state === "down" || state === "broken";
}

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

export function serverDocument({ toolCount, listedAt, instances, ...server }: ServerStatus) {
  return {
    ...server,
    instances: instances?.map(({ inFlight: _, ...instance }) => instance),
    tool_count: toolCount,
    listed_at: listedAt && new Date(listedAt).toISOString(),
  };
}
