/** Publishes the catalog's active tools to the SQL view. */
import { toolPurpose } from "../../catalog/description.js";
import type { ServerConfig } from "../../config/config.js";
import { LISTING_ACCOUNT } from "../../domain/accounts.js";
import type { Snapshot } from "../../domain/snapshot.js";
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices } from "../../lib/async.js";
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
  /** The keys of their vectors. A new set whenever they may have changed. */
  keys: ReadonlySet<string> = new Set();
  /** By id: the tool, or the digest of a row that an earlier leader left. */
  private published: Map<string, Tool | string> | undefined;
  private last: Snapshot | undefined;

  constructor(private readonly store: SurfaceSession["tools"]) {}

  async publish(snapshot: Snapshot, servers: readonly ServerConfig[]): Promise<void> {
    if (snapshot === this.last) return;
    const tools = snapshot.tools.filter(publishedAmong(servers));
    const before = this.published ?? new Map((await this.store.list()).map(({ id, digest }) => [id, digest]));
    const after = new Map<string, Tool>();
    const keys = new Set<string>();
    const fresh: Tool[] = [];
    await forEachInSlices(tools, (tool) => {
      const old = before.get(tool.id);
      after.set(tool.id, tool);
      keys.add(toolVectorKey(tool));
      if (old !== tool && (typeof old === "object" ? digestOf(old) : old) !== digestOf(tool)) fresh.push(tool);
      else before.delete(tool.id);
    });
    const changed = before.size > 0 || fresh.length > 0;
    if (changed) await this.store.replace([...before.keys()], fresh, rowOf);
    if (changed || !this.last) this.keys = keys;
    this.published = after;
    this.last = snapshot;
  }
}
