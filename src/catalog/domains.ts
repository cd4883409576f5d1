/** The domains of one caller's view. */
import type { ServerConfig } from "../config/config.js";
import type { ServerPart } from "../domain/snapshot.js";
import { getOrAdd, groupBy } from "../lib/collections.js";
import type { KnownServer } from "./visible-parts.js";
import { distinct, type VisibleTexts } from "./visible-texts.js";

/** Most readers want only names and counts, so its texts are searched for hidden tools when they are read. */
export class Domain {
  /** Zero while its servers are still being listed, or are down. */
  toolCount = 0;
  readonly #servers: ServerConfig[] = [];
  readonly #texts: VisibleTexts;

  constructor(
    readonly name: string,
    texts: VisibleTexts,
  ) {
    this.#texts = texts;
  }

  /** Its own, or else that of the first server whose domain it is. */
  get description(): string | undefined {
    let description = this.#texts.ofDomain(this.name, "description");
    for (const server of this.#servers) {
      if (server.domain === this.name) description ??= this.#texts.ofServer(server.name, server.description);
    }
    return description;
  }

  /** The domain's own hint, then those of its servers. */
  get hints(): string[] {
    const ofServers = this.#servers.map(({ name, hint }) => this.#texts.ofServer(name, hint));
    return distinct([this.#texts.ofDomain(this.name, "hint"), ...ofServers]);
  }

  add(server: ServerConfig, toolCount: number): void {
    this.#servers.push(server);
    this.toolCount += toolCount;
  }
}

const countsByPart = new WeakMap<ServerPart, [string, number][]>();

function countByDomain({ tools }: ServerPart): [domain: string, count: number][] {
  const byDomain = groupBy(tools, ({ domain }) => domain);
  return Array.from(byDomain, ([domain, { length }]) => [domain, length]);
}

const domainCounts = (part: ServerPart) => getOrAdd(countsByPart, part, countByDomain);

export function buildDomains(known: Iterable<KnownServer>, texts: VisibleTexts): Domain[] {
  const domains = new Map<string, Domain>();
  const create = (name: string) => new Domain(name, texts);
  for (const { server, part } of known) {
    if (part) for (const [name, count] of domainCounts(part)) getOrAdd(domains, name, create).add(server, count);
    else if (!("reason" in server.endpoint)) getOrAdd(domains, server.domain, create).add(server, 0);
  }
  return [...domains.values()];
}
