/** Listings of domains and their tools, and what any reply says beside its tools: hints and the state of servers. */

import type { Domain } from "../../catalog/domains.js";
import type { ServerStatus } from "../../catalog/server-status.js";
import type { CatalogView } from "../../catalog/view.js";
import type { Tool } from "../../domain/tool.js";
import { firstSentence, listNames, shorten } from "../../lib/text.js";
import type { Form } from "../../search/reply/entries.js";
import { fitLongest } from "../../search/reply/fit.js";
import { type Fits, NO_ROOM, type Reply } from "../../search/reply/reply.js";
import type { DirectCalls } from "./direct-calls.js";

const NAMES_BYTES = 120;
/** A server's instructions can run to pages, and would be paid for in every search. A domain's listing has more. */
const BRIEF_INSTRUCTIONS_LENGTH = 300;
const STATUS_LENGTH = 160;
const REASON_LENGTH = 90;
const MAX_REASONS = 3;

function unavailable(servers: readonly ServerStatus[], explained: readonly ServerStatus[]): string[] {
  const reasons = explained.slice(0, MAX_REASONS);
  const others = servers.filter((server) => !reasons.includes(server)).map(({ name }) => name);
  return [
    ...reasons.map(({ name, state, reason = "" }) => {
      const why = shorten(reason, REASON_LENGTH).replace(/\.$/, "");
      return `Server ${shorten(name, NAMES_BYTES)} is ${state}, so it has no tools${why && `: ${why}`}.`;
    }),
    ...(others.length > 0 ? [`Unavailable servers: ${listNames(others, NAMES_BYTES)}.`] : []),
  ];
}

function unlinked(links: readonly { name: string; note: string }[], explained: typeof links): string[] {
  const given = explained.slice(0, MAX_REASONS);
  const others = links.filter((link) => !given.includes(link)).map(({ name }) => name);
  return [
    ...given.map(({ note }) => note),
    ...(others.length > 0 ? [`Not linked yet, so search by name for a link: ${listNames(others, NAMES_BYTES)}.`] : []),
  ];
}

const troubled = new WeakMap<readonly ServerStatus[], ServerStatus[]>();

/** The few servers of which a reply may have something to say. */
function withProblems(servers: readonly ServerStatus[]): ServerStatus[] {
  const found = troubled.get(servers) ?? servers.filter(({ state, toolCount }) => state !== "ready" || toolCount === 0);
  troubled.set(servers, found);
  return found;
}

export type FindContext = ReturnType<typeof findContext>;

export function findContext(
  view: CatalogView,
  statuses: ServerStatus[],
  calls: DirectCalls,
  linkNote: (server: string) => string | undefined,
) {
  const servers = withProblems(view.servers(statuses));
  const down = new Map(servers.filter(({ state }) => state === "down").map((server) => [server.name, server]));
  return {
    view,
    calls,

    /** Whether the tool's server is down, whether the tool is deprecated, and whether the client lists it itself. */
    statusOf(tool: Tool) {
      const server = down.get(tool.server);
      return {
        status: server && `down: ${shorten(server.reason ?? "it failed when last tried", STATUS_LENGTH)}`,
        deprecated: view.deprecationOf(tool)?.message,
        direct: calls.of(tool),
      };
    },

    /** Each hint once, under the name of the domain or server that it is about. */
    hintsFor(tools: readonly Tool[], instructionsLength = BRIEF_INSTRUCTIONS_LENGTH) {
      const seen = new Set<string>();
      const hints = new Map<string, string>();
      for (const tool of tools) {
        const instructions = calls.hasServer(tool.server) ? undefined : view.instructionsOf(tool.server);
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

    /** Names the servers whose tools are missing. It says why for those that the query names, or when asked to. */
    serverNotes({ query = "", domain, withReasons }: { query?: string; domain?: string; withReasons?: boolean }) {
      const within = domain
        ? servers.filter((server) => server.domain.toLowerCase() === domain.toLowerCase())
        : servers;
      const pending = within.filter(({ state }) => state === "pending").map(({ name }) => name);
      const failed = within.filter(({ state, toolCount }) => state === "broken" || (state === "down" && !toolCount));
      const asked = query.toLowerCase();
      function explained<Server extends ServerStatus>(all: Server[]): Server[] {
        const named = all.filter(({ name, domain }) => [name, domain].some((one) => asked.includes(one.toLowerCase())));
        return withReasons ? [...new Set([...named, ...all])] : named;
      }
      const links = within.flatMap((server) => {
        const note = server.toolCount === 0 && linkNote(server.name);
        return note ? { ...server, note } : [];
      });
      return [
        ...(pending.length > 0 ? [`Still starting, so ask again soon: ${listNames(pending, NAMES_BYTES)}.`] : []),
        ...unavailable(failed, explained(failed)),
        ...unlinked(links, explained(links)),
      ];
    },
  };
}

/** The answers of `find_tools` when it has no query. */

const DESCRIPTION_LENGTH = 100;

/** As much as Claude Code would show of them. */
const INSTRUCTIONS_LENGTH = 2_000;

interface Page {
  offset: number;
  /** The most items to give. */
  limit: number;
  fits: Fits;
}

function restNote(total: number, next: number, offset: number, noun: string): string[] {
  if (offset > 0 && offset >= total) return [`The offset is past the end: there are ${total} ${noun}.`];
  return next < total ? [`${total - next} more ${noun}: pass offset ${next}, or search with a query.`] : [];
}

export async function listDomains(context: FindContext, page: Page, notes: string[]): Promise<Reply> {
  const { offset, limit, fits } = page;
  const all = context.view.domains;
  const domains = all.slice(offset, offset + limit);
  const serverNotes = context.serverNotes({ withReasons: true });
  const none = all.length === 0 ? ["No tools are available."] : [];
  const replyWith = (shown: NonNullable<Reply["domains"]>, others: string[]): Reply => ({
    entries: [],
    domains: shown,
    notes: [...notes, ...none, ...restNote(all.length, offset + shown.length, offset, "domains"), ...others],
  });

  const described = domains.map(({ name, toolCount, description }) => ({
    name,
    tools: toolCount,
    description: description && firstSentence(description, DESCRIPTION_LENGTH),
  }));
  const ideal = replyWith(described, serverNotes);
  if (await fits(ideal)) return ideal;

  const names = domains.map(({ name }) => name);
  const longest = (others: string[]) => fitLongest(names.length, (n) => replyWith(names.slice(0, n), others), fits);
  return (await longest(serverNotes)) ?? (await longest([])) ?? NO_ROOM;
}

export async function listDomain(context: FindContext, domain: Domain, { offset, limit, fits }: Page): Promise<Reply> {
  const all = context.view.tools.filter((tool) => tool.domain.toLowerCase() === domain.name.toLowerCase());
  const tools = all.slice(offset, offset + limit);
  const serverNotes = context.serverNotes({ domain: domain.name, withReasons: true });
  const none = all.length === 0 && serverNotes.length === 0 ? ["This domain has no tools."] : [];
  const replyWith = (count: number, form: Form, withContext = true): Reply => {
    const shown = tools.slice(0, count);
    return {
      entries: shown.map((tool) => ({ tool, form, ...context.statusOf(tool) })),
      hints: withContext ? context.hintsFor(shown, INSTRUCTIONS_LENGTH) : undefined,
      notes: [
        ...none,
        ...context.calls.notes(shown),
        ...restNote(all.length, offset + count, offset, "tools"),
        ...(withContext ? serverNotes : []),
      ],
    };
  };

  const ideal = replyWith(tools.length, "signature");
  if (await fits(ideal)) return ideal;
  return (
    (await fitLongest(tools.length, (count) => replyWith(count, "bare"), fits)) ??
    (await fitLongest(tools.length, (count) => replyWith(count, "bare", false), fits)) ??
    NO_ROOM
  );
}
