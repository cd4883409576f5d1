import type { Catalog } from "../../catalog/catalog.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { ServerStatus } from "../../catalog/server-status.js";
import type { Config } from "../../config/config.js";
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { SearchEngine } from "../../search/engine.js";
import type { ActivityFilter, CallRecord } from "../../store/audit-log.js";
import type { Recorder } from "../../store/recorder.js";
import type { LogLine } from "../../store/server-logs.js";
import type { Store } from "../../store/store.js";
import type { ServerLogs } from "../servers/server-logs.js";

/** What an operator does from day to day. A server that the config lacks is `not_found`. */
export interface Operations {
  /** Launches no server and loads no model. It tries a write to the store, unless it is `passive`. */
  status(options?: { passive?: boolean }): Promise<GatewayStatus>;
  /** Has every running gateway restart the server, and starts it here too, to see whether it comes up. */
  restartServer(name: string): Promise<ServerStatus>;
  /** The latest lines that it printed, oldest first, or only those after a position. */
  serverLog(name: string, range: { limit: number; after?: number }): Promise<LogLine[]>;
  /** The latest calls and refusals of the caller's tenant, newest first. An admin finds any call by its id. */
  activity(caller: Caller, filter: ActivityFilter): Promise<CallRecord[]>;
}

export interface GatewayStatus {
  workspace: string;
  configFile?: string;
  dataDir: string;
  /** The SQLite file's path, or the PostgreSQL database's URL without its password. */
  store: string;
  servers: ServerStatus[];
  toolCount: number;
  search: { model?: string; mode: "hybrid" | "keyword"; embedded: number; total: number; degraded?: string };
  /** Why the store refuses writes, if it does. */
  storeProblem?: string;
  warnings: string[];
}

interface OperationDeps {
  config: Config;
  dataDir: string;
  catalog: Pick<Catalog, "announce">;
  sync: Pick<SyncScheduler, "named" | "statuses">;
  store: Pick<Store, "location" | "instances" | "serverLogs" | "activity" | "writeProblem" | "knownProblem">;
  engine: Pick<SearchEngine, "status">;
  recorder: Pick<Recorder, "flush">;
  serverLogs: Pick<ServerLogs, "flush">;
  activeTools(): readonly Tool[];
}

export function createOperations(deps: OperationDeps): Operations {
  const { config, sync, store } = deps;
  return {
    async status({ passive = false } = {}) {
      deps.catalog.announce();
      return {
        workspace: config.workspace,
        configFile: config.file,
        dataDir: deps.dataDir,
        store: store.location,
        servers: sync.statuses(),
        toolCount: deps.activeTools().length,
        search: await deps.engine.status(),
        storeProblem: passive ? store.knownProblem() : await store.writeProblem(),
        warnings: config.warnings,
      };
    },

    async restartServer(name) {
      const member = sync.named(name);
      if (member) await store.instances.requestRestart(name);
      // A failure is kept as the server's health.
      await member?.restart().catch(() => {});
      return sync.statuses().find((server) => server.name === name) as ServerStatus;
    },

    async serverLog(name, range) {
      sync.named(name);
      await deps.serverLogs.flush();
      return store.serverLogs.read(name, range);
    },

    async activity({ tenant, admin }, filter) {
      await deps.recorder.flush();
      const calls = await store.activity(admin && filter.callId ? undefined : tenant, filter);
      return admin ? calls : calls.map((call) => ({ ...call, arguments: undefined }));
    },
  };
}
