/** How the shared process serves each window: with that window's variables and folder, on the model that all share. */
import type { RunRequest } from "../daemon/channel.js";
import type { Windows } from "../daemon/server.js";
import { type Gateway, type GatewayOptions, sharedGateways } from "../gateway.js";
import { runCommand } from "./program.js";

/** On Windows, `process.env` ignores case in names, and a copy of it must too. */
function asProcessEnv(env: RunRequest["env"]): RunRequest["env"] {
  if (process.platform !== "win32") return env;
  const byUpperCase = new Map(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]));
  return new Proxy(env, { get: (_, name) => env[String(name)] ?? byUpperCase.get(String(name).toUpperCase()) });
}

/** An upgrade removes this release's files, so what a window needs for its first call is loaded now, and not on use. */
function loadCallPath(): void {
  void Promise.allSettled([
    import("../sources/mcp/connection.js"),
    import("../policy/scan/scan.js"),
    import("../access/oauth/issuer.js"),
  ]);
}

export function createWindows(): Windows {
  loadCallPath();
  const openShared = sharedGateways();
  const gateways = new Set<Gateway>();
  let started = 0;

  return {
    async run({ argv, env, cwd }, streams) {
      let own: Gateway | undefined;
      async function openGateway(options: GatewayOptions): Promise<Gateway> {
        own = await openShared(options);
        gateways.add(own);
        return own;
      }
      // The first window launches the model early, and tunes V8 for all.
      const ownProcess = started++ === 0 ? { exitAtNextSignal() {} } : undefined;
      const status = await runCommand(argv, { ...streams, env: asProcessEnv(env), cwd, openGateway, ownProcess });
      if (own) gateways.delete(own);
      return status;
    },

    failures(workspace) {
      const servers = [...gateways].flatMap(({ config, servers }) =>
        config.workspace === workspace ? servers.list() : [],
      );
      return Object.fromEntries(
        servers.flatMap(({ name, state, reason = "" }) => (state === "down" ? [[name, reason]] : [])),
      );
    },
  };
}
