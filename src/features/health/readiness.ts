import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { Config } from "../../config/config.js";
import { settlesWithin } from "../../lib/async.js";
import type { SearchEngine } from "../../search/engine.js";
import type { Store } from "../../store/store.js";

/** A download or a provider that is down must not keep a node out of service, as search then goes by keyword. */
const MODEL_PATIENCE_MS = 10_000;

/** `degraded` serves from memory while the database is down, and `stale` has done so for as long as it may. */
export type Readiness = "starting" | "ready" | "degraded" | "stale";

interface ReadinessDeps {
  config: Pick<Config, "maxOutageSeconds">;
  store: Pick<Store, "outage">;
  sync: Pick<SyncScheduler, "waitForListings">;
  engine: Pick<SearchEngine, "prepare" | "preload">;
}

/** The first use sets off whatever a first search would have had to wait for. */
export function createReadiness({ config, store: { outage }, sync, engine }: ReadinessDeps): () => Readiness {
  let begun = false;
  let prepared = false;

  async function prepare(): Promise<void> {
    const indexed = sync.waitForListings("search").then(() => engine.prepare());
    await Promise.allSettled([indexed, settlesWithin(engine.preload(), MODEL_PATIENCE_MS)]);
    prepared = true;
  }

  return () => {
    if (!begun) void prepare();
    begun = true;
    if (outage.exceeds(config.maxOutageSeconds)) return "stale";
    if (!prepared) return "starting";
    return outage.problem ? "degraded" : "ready";
  };
}
