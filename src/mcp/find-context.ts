/** What a reply says beside its tools: hints, the state of servers, and the domains. */

import type { CatalogView } from "../catalog/view.js";
import type { ServerStatus } from "../domain/server.js";
import type { Tool } from "../domain/tool.js";
import type { Gateway } from "../gateway.js";
import type { Entry } from "../search/reply/reply.js";
import { nameSome, shorten } from "../search/reply/shorten.js";

const NAMES_BYTES = 120;
/** A server's instructions can run to pages, and would be paid for in every search. A domain's listing has more. */
const BRIEF_INSTRUCTIONS_LENGTH = 300;
const STATUS_LENGTH = 160;
const REASON_LENGTH = 90;
const MAX_REASONS = 3;

export interface FindContext {
  view: CatalogView;
  /** Whether its server is down, and whether it is deprecated. */
  standingOf(tool: Tool): Pick<Entry, "status" | "deprecated">;
  /** Each hint once, under the name of the domain or server that it is about. */
  hintsFor(tools: readonly Tool[], instructionsLength?: number): Record<string, string>;
  /** Names the servers whose tools are missing. It says why for those that the query names, or when asked to. */
  serverNotes(about?: { query?: string; domain?: string; withReasons?: boolean }): string[];
}

function unavailable(servers: readonly ServerStatus[], explained: readonly ServerStatus[]): string[] {
  const reasons = explained.slice(0, MAX_REASONS);
  const others = servers.filter((server) => !reasons.includes(server)).map(({ name }) => name);
  return [
    ...reasons.map(({ name, state, reason = "" }) => {
      const why = shorten(reason, REASON_LENGTH).replace(/\.$/, "");
      return `Server ${shorten(name, NAMES_BYTES)} is ${state}, so it has no tools${why && `: ${why}`}.`;
    }),
    ...(others.length > 0 ? [`Unavailable servers: ${nameSome(others, NAMES_BYTES)}.`] : []),
  ];
}

export function findContext(gateway: Pick<Gateway, "servers">, view: CatalogView): FindContext {
  const servers = view.servers(gateway.servers.list());
  const down = new Map(servers.filter(({ state }) => state === "down").map((server) => [server.name, server]));
  return {
    view,

    standingOf(tool) {
      const server = down.get(tool.server);
      return {
        status: server && `down: ${shorten(server.reason ?? "it failed when last tried", STATUS_LENGTH)}`,
        deprecated: view.deprecationOf(tool)?.message,
      };
    },

    hintsFor(tools, instructionsLength = BRIEF_INSTRUCTIONS_LENGTH) {
      const seen = new Set<string>();
      const hints = new Map<string, string>();
      for (const tool of tools) {
        const instructions = view.instructionsOf(tool.server);
        for (const hint of [...view.hintsFor(tool), instructions ?? ""]) {
          if (hint.trim() === "" || seen.has(hint)) continue;
          seen.add(hint);
          const subject = view.domainHint(tool.domain) === hint ? tool.domain : tool.server;
          const shown = hint === instructions ? shorten(hint, instructionsLength) : hint;
          hints.set(subject, hints.has(subject) ? `${hints.get(subject)} ${shown}` : shown);
        }
      }
      return Object.fromEntries(hints);
    },

    serverNotes({ query = "", domain, withReasons } = {}) {
      const within = domain
        ? servers.filter((server) => server.domain.toLowerCase() === domain.toLowerCase())
        : servers;
      const pending = within.filter(({ state }) => state === "pending").map(({ name }) => name);
      const failed = within.filter(({ state, toolCount }) => state === "broken" || (state === "down" && !toolCount));
      const asked = query.toLowerCase();
      const named = failed.filter((server) =>
        [server.name, server.domain].some((name) => asked.includes(name.toLowerCase())),
      );
      return [
        ...(pending.length > 0 ? [`Still starting, so ask again soon: ${nameSome(pending, NAMES_BYTES)}.`] : []),
        ...unavailable(failed, withReasons ? [...new Set([...named, ...failed])] : named),
      ];
    },
  };
}
