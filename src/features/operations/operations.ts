import type { Catalog } from "../../catalog/catalog.js";
import type { Sync } from "../../catalog/sync.js";
import type { Config } from "../../config/config.js";
import type { ServerStatus } from "../../domain/server.js";
import type { Tool } from "../../domain/tool.js";
import type { Engine } from "../../search/engine.js";
import type { Recorder } from "../../store/recorder.js";
import type { Store } from "../../store/store.js";
import type { Operations } from "./api.js";
import type { ServerLogs } from "./server-logs.js";

interface OperationDeps {
  config: Config;
  dataDir: string;
  catalog: Pick<Catalog, "announce">;
  sync: Pick<Sync, "named" | "statuses">;
  store: Pick<Store, "location" | "instances" | "serverLogs" | "activity" | "writeProblem" | "knownProblem">;
  engine: Pick<Engine, "status">;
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
