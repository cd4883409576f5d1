/** Keeps the server registry in step with the servers that are registered in the store, and with their leases. */
import type { CatalogParts } from "../../../catalog/parts.js";
import { onTick } from "../../../lib/tick.js";
import type { RegisteredListings } from "../../../store/registry/read.js";
import type { Store } from "../../../store/store.js";
import type { SealedEntries } from "./sealed-entries.js";
import { loadStoredServers } from "./stored-servers.js";

const SWEEP_RETRY_MS = 5_000;

interface RegisteredServersDeps extends CatalogParts<"store" | "follow" | "servers" | "sync" | "oneShot"> {
  sealed: SealedEntries;
}

type Leases = Awaited<ReturnType<Store["registrations"]["lapsed"]>>;

const serverNames = (leases: Leases) => [...new Set(leases.map(({ server }) => server))];

function without(leases: Leases, others: Leases): Leases {
  const keys = new Set(others.map((lease) => JSON.stringify(lease)));
  return leases.filter((lease) => !keys.has(JSON.stringify(lease)));
}

export class RegisteredServers {
  #lastLoad: Promise<unknown> = Promise.resolve();
  /** The expired leases whose instances this process has already left out. */
  #expired: Leases = [];
  #sweeping: Promise<unknown> | undefined;
  #nextSweepAt = 0;

  /** Resolves when every registered server and its stored listing are loaded. */
  static async open(deps: RegisteredServersDeps): Promise<RegisteredServers> {
    const registered = new RegisteredServers(deps);
    deps.follow("source", (name) => registered.load([name]));
    deps.follow("registry", (names) => registered.load(JSON.parse(names) as string[]));
    deps.follow("everything", () => registered.load());
    // Read first, so that a lease which expires during the load is noticed later.
    if (!deps.oneShot) registered.#expired = await deps.store.registrations.lapsed();
    await registered.load();
    return registered;
  }

  private constructor(private readonly deps: RegisteredServersDeps) {}

  /** Loads the servers named, or all. Loads run in turn, so that an older one never overwrites a newer. */
  load(names?: readonly string[], justWritten?: RegisteredListings): Promise<void> {
    const { servers, store, sealed, sync } = this.deps;
    const loading = this.#lastLoad.then(async () => {
      const stored = await loadStoredServers(store, sealed, names);
      const found = new Set(stored.map(({ name }) => name));
      const gone = (names ?? servers.all().map(({ name }) => name)).filter((name) => !found.has(name));
      await sync.loadSynced(servers.register("api", stored, gone).added);
      await sync.loadRegistered(stored, justWritten);
    });
    this.#lastLoad = loading.catch(() => {});
    return loading;
  }

  /**
   * Takes out the instances whose lease expires. Each process does so by reading alone, so it needs neither another
   * process nor a store that can be written. Returns the function that stops it.
   */
  watchLeases(): () => Promise<void> {
    let checking: Promise<void> | undefined;
    const stopChecking = onTick(() => {
      // A store that can't be read is reported by the followers, which read it as often.
      checking ??= this.#checkLeases()
        .catch(() => {})
        .finally(() => {
          checking = undefined;
        });
    });
    return async () => {
      stopChecking();
      await checking;
      await this.#sweeping;
    };
  }

  async #checkLeases(): Promise<void> {
    const { servers, store } = this.deps;
    if (!servers.all().some(({ origin }) => origin === "api")) return;
    const expired = await store.registrations.lapsed();
    // A lease that had expired may be valid again, since leases are extended after an outage.
    const changed = [...without(expired, this.#expired), ...without(this.#expired, expired)];
    if (changed.length > 0) await this.load(serverNames(changed));
    this.#expired = expired;
    if (expired.length === 0 || Date.now() < this.#nextSweepAt) return;
    this.#sweeping ??= store.registrations
      .sweep(serverNames(expired))
      .catch(() => {
        this.#nextSweepAt = Date.now() + SWEEP_RETRY_MS;
      })
      .finally(() => {
        this.#sweeping = undefined;
      });
  }
}
