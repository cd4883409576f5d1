/** A node's part in the SQL surface. One node of a workspace leads: it takes the registrations, and fills the view. */

import type { Catalog } from "../../catalog/catalog.js";
import type { Config, ServerList } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { oneAtATime } from "../../lib/async.js";
import { asGatewayError, messageOf } from "../../lib/errors.js";
import type { Log } from "../../lib/log.js";
import { HOUR_MS } from "../../lib/time.js";
import type { Embedder } from "../../models/embedder.js";
import type { SearchEngine } from "../../search/engine.js";
import type { SessionModel, SurfaceSession } from "../../store/postgres/surface/session.js";
import type { SqlSurface } from "../../store/postgres/surface/surface.js";
import type { Store } from "../../store/store.js";
import { type RegistrarDeps, takeRegistrations } from "./registrar.js";
import { publishedAmong, ToolPublisher } from "./tool-publisher.js";
import { VectorPublisher } from "./vector-publisher.js";

const PRUNE_EVERY_MS = HOUR_MS;

interface SqlNodeDeps extends RegistrarDeps {
  config: Config;
  servers: ServerList;
  catalog: Catalog;
  store: Pick<Store, "vectors" | "watch">;
  embedder: Embedder | undefined;
  engine: Pick<SearchEngine, "prepare">;
  log: Log;
}

function modelOf({ config: { embeddings, workspace }, embedder }: SqlNodeDeps): SessionModel {
  const documentPrefix = "documentPrefix" in embeddings ? embeddings.documentPrefix : "";
  if (embedder) return { id: embedder.id, label: embedder.label, documentPrefix, dimensions: 0 };
  // Only a worker knows this model, and a worker in another workspace may mean another by its name.
  const label = embeddings.model ?? "outside";
  return { id: `outside:${JSON.stringify([workspace, label])}`, label, documentPrefix, dimensions: null };
}

/** Which tools a node leaves for a worker to embed: those that the worker is shown. */
export function leftToWorker({ config, servers, catalog }: Pick<SqlNodeDeps, "config" | "servers" | "catalog">) {
  if (config.embeddings.embedTools !== false) return undefined;
  return () => {
    const [isPublished, { variants }] = [publishedAmong(servers.all()), catalog.snapshot()];
    return (tool: Tool) => isPublished(tool) && !variants.get(tool.id)?.includes(tool);
  };
}

export function createSqlNode(surface: SqlSurface, deps: SqlNodeDeps) {
  const { config, servers, catalog, store, embedder, log } = deps;
  const model = modelOf(deps);
  const closing = new AbortController();
  const isOpen = () => !closing.signal.aborted;
  const faults = new Map<string, number>();
  let session: SurfaceSession | undefined;
  let lead: { tools: ToolPublisher; vectors: VectorPublisher } | undefined;
  let stops: (() => unknown)[] | undefined;
  let dimensions: number | undefined;
  let probing: Promise<unknown> | undefined;
  let [dimensionsSettled, eager, pruneAt] = [false, false, 0];

  /** A task that fails runs again at the next poll. A second failure in a row is logged, unless the store has logged it. */
  const task = (name: string, work: () => Promise<void>, onFault?: () => void) =>
    oneAtATime(async () => {
      try {
        if (isOpen()) await work();
        faults.delete(name);
      } catch (error) {
        onFault?.();
        if (!isOpen() || asGatewayError(error).code === "store_unavailable") return;
        faults.set(name, (faults.get(name) ?? 0) + 1);
        if (faults.get(name) === 2) log.warn(`Could not ${name}, and will try again: ${messageOf(error)}`);
      }
    });

  /** A worker's vectors are checked against the model's, and a node that embeds no tools has to ask for one. */
  function probe(): void {
    probing ??= embedder?.embedQueries(["dimensions"], closing.signal).then(
      ([vector]) => {
        dimensions = vector?.length;
        return publish();
      },
      () => (probing = undefined),
    );
  }

  function closeSession(): void {
    session?.close();
    session = lead = undefined;
  }

  const register = task("take the tools registered in SQL", async () => {
    if (!lead) return;
    await takeRegistrations(deps, surface.queue, () => isOpen() && lead !== undefined);
    if (performance.now() < pruneAt) return;
    await surface.queue.forgetOld();
    pruneAt = performance.now() + PRUNE_EVERY_MS;
  });

  const publish = task(
    "update vw_agent_tool",
    async () => {
      session ??= await surface.openSession(model);
      dimensionsSettled ||= await session.settleDimensions(dimensions);
      if (!dimensionsSettled && config.embeddings.embedTools === false) probe();
      if (!lead) {
        if (!(await session.takeLead())) return;
        lead = {
          tools: new ToolPublisher(session.tools),
          vectors: new VectorPublisher(session, store.vectors, model.id, log),
        };
        void register();
      }
      const { tools, vectors } = lead;
      // The stored vectors come with their keys, which would otherwise be worked out from every tool's text.
      if (tools.keys.size === 0) await deps.engine.prepare();
      for (let more = true; more && isOpen(); ) {
        const atOnce = eager;
        eager = false;
        vectors.noteChanges(await tools.publish(catalog.snapshot(), servers.all()));
        more = await vectors.publish(tools.keys, atOnce);
      }
    },
    closeSession,
  );

  function start(): void {
    if (stops || !isOpen()) return;
    stops = [store.watch(publish), store.watch(register), catalog.onChange(publish)];
    void publish();
  }

  return {
    start,

    /** Resolves when this node has done all that there now is for it to do. */
    async catchUp(): Promise<void> {
      start();
      await publish();
      await register();
      eager = true;
      await publish();
    },

    async close(): Promise<void> {
      closing.abort();
      const stopped = stops?.map((stop) => stop()) ?? [];
      // The lead is kept until a registration under way is done, and a publication under way is cut short.
      await register();
      closeSession();
      await Promise.all([...stopped, publish()]);
      closeSession();
    },
  };
}
