/** Publishes the catalog's active tools to the SQL view. */
import { toolPurpose } from "../../catalog/description.js";
import type { ServerConfig } from "../../config/config.js";
import { LISTING_ACCOUNT } from "../../domain/accounts.js";
import type { ServerPart, Snapshot } from "../../domain/snapshot.js";
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices } from "../../lib/async.js";
import { incrementalFlatMap, listChanges } from "../../lib/incremental.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import { toolPassages, toolVectorKey } from "../../search/vector/passages.js";
import type { PublishedTool } from "../../store/postgres/surface/published.js";
import type { SurfaceSession } from "../../store/postgres/surface/session.js";

/** A function exists only in its process. The tools of an empty pool are offered as down, which the view can't say. */
const isLeftOut = ({ origin, endpoint }: ServerConfig) =>
  origin === "library" || (endpoint.kind === "pool" && endpoint.instances.length === 0);

export function publishedAmong(servers: readonly ServerConfig[]): (tool: Tool) => boolean {
  const leftOut = new Set(servers.filter(isLeftOut).map(({ name }) => name));
  // Every role reads the same rows, so what only some accounts were given stays out.
  const isForAll = ({ reach }: Tool) => reach?.accounts?.given.has(LISTING_ACCOUNT) ?? true;
  return (tool) => tool.status === "active" && !leftOut.has(tool.server) && isForAll(tool);
}

const digestOf = (tool: Tool) =>
  fingerprintText(JSON.stringify([tool.fingerprint, tool.metadata, tool.domain, tool.safety, toolVectorKey(tool)]));

function rowOf(tool: Tool): PublishedTool {
  // A text that repeats is embedded once.
  const weights = new Map<string, number>();
  for (const { text, weight } of toolPassages(tool)) weights.set(text, (weights.get(text) ?? 0) + weight);
  return {
    id: tool.id,
    digest: digestOf(tool),
    server: tool.server,
    name: tool.name,
    description: toolPurpose(tool),
    input_schema: tool.inputSchema,
    category: tool.domain,
    safety: tool.safety,
    vector_key: toolVectorKey(tool),
    passages: [...weights.keys()],
    weights: [...weights.values()],
  };
}

/** Keeps the published tools the same as the active ones, by writing what differs. One lasts for as long as its node leads. */
export class ToolPublisher {
  /** The keys of their vectors, each with the number of tools that have it. */
  readonly keys = new Map<string, number>();
  private last: { snapshot: Snapshot; tools: readonly Tool[] } | undefined;
  private readonly select = incrementalFlatMap(({ tools }: ServerPart, isPublished: (tool: Tool) => boolean) =>
    tools.filter(isPublished),
  );

  constructor(private readonly store: SurfaceSession["tools"]) {}

  /** Gives the keys of the tools that came, went or changed. After a failure it must not be used again. */
  async publish(snapshot: Snapshot, servers: readonly ServerConfig[]): Promise<string[]> {
    if (snapshot === this.last?.snapshot) return [];
    const tools = this.select(snapshot.parts, publishedAmong(servers));
    const { removed, added } = listChanges(this.last?.tools ?? [], tools);
    // By id, the digests of the rows to delete. At first, those are what an earlier leader left.
    const stale = new Map(this.last ? [] : (await this.store.list()).map(({ id, digest }) => [id, digest]));
    const fresh: Tool[] = [];
    const touched: string[] = [];
    const count = (tool: Tool, step: number) => {
      const key = toolVectorKey(tool);
      const total = (this.keys.get(key) ?? 0) + step;
      if (total > 0) this.keys.set(key, total);
      else this.keys.delete(key);
      touched.push(key);
    };
    await forEachInSlices(removed, (tool) => {
      count(tool, -1);
      stale.set(tool.id, digestOf(tool));
    });
    await forEachInSlices(added, (tool) => {
      count(tool, 1);
      if (stale.has(tool.id) && stale.get(tool.id) === digestOf(tool)) stale.delete(tool.id);
      else fresh.push(tool);
    });
    if (stale.size > 0 || fresh.length > 0) await this.store.replace([...stale.keys()], fresh, rowOf);
    this.last = { snapshot, tools };
    return touched;
  }
}
