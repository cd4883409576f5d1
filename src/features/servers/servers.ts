/** `gateway.servers`: what an operator sees of servers, and does to them. An unknown name is `not_found`. */
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { InstanceStatus, ServerStatus } from "../../catalog/server-status.js";
import type { CatalogView } from "../../catalog/view.js";
import type { Caller } from "../../domain/caller.js";
import type { LogLine } from "../../store/server-logs.js";
import type { Store } from "../../store/store.js";
import { type InstanceDeps, instanceStatuses } from "./instances.js";
import type { ServerLogs } from "./server-logs.js";

export interface ServerOperations {
  /** Every server, for operators. A caller who is no admin gets only those that they may use. */
  list(caller?: Caller): ServerStatus[];
  /** The same, once the servers that were never listed have been tried. */
  listed(caller?: Caller): Promise<ServerStatus[]>;
  /** The health and load of a pool's instances, whatever their tenant. Empty for any other server. */
  instances(server: string): Promise<InstanceStatus[]>;
  /** Has every running gateway restart the server, and starts it here too, to see whether it comes up. */
  restart(server: string): Promise<ServerStatus>;
  /** The latest lines that it printed, oldest first, or only those after a position. */
  log(server: string, range: { limit: number; after?: number }): Promise<LogLine[]>;
  /** Ends the connections that were this caller's own, once its session is over. */
  release(caller: Caller): Promise<void>;
}

interface ServerOperationDeps extends InstanceDeps {
  sync: SyncScheduler;
  store: Pick<Store, "instances" | "serverLogs">;
  serverLogs: Pick<ServerLogs, "flush">;
  view(caller: Caller): Pick<CatalogView, "servers">;
}

export function createServerOperations(deps: ServerOperationDeps): ServerOperations {
  const { sync, store, view } = deps;
  const list = (caller?: Caller) => (caller && !caller.admin ? view(caller).servers(sync.statuses()) : sync.statuses());
  return {
    list,
    instances: (name) => instanceStatuses(deps, name),
    release: (caller) => sync.release(caller),

    async listed(caller) {
      await sync.waitForListings("inventory");
      return list(caller);
    },

    async restart(name) {
      const server = sync.requireServer(name);
      if (server) await store.instances.requestRestart(name);
      await server?.restart();
      return list().find((status) => status.name === name) as ServerStatus;
    },

    async log(name, range) {
      sync.requireServer(name);
      await deps.serverLogs.flush();
      return store.serverLogs.read(name, range);
    },
  };
}
