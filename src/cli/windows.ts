/** How the shared process runs each window and command: with its own variables and folder, on the parts that all share. */
import type { LoadConfigFile, LoadOptions } from "../config/load.js";
import { recentConfigs } from "../config/recent-configs.js";
import type { RunRequest } from "../daemon/channel.js";
import type { Windows } from "../daemon/server.js";
import { type Gateway, type GatewayOptions, sharedGateways } from "../gateway.js";
import { makeRoomForCommand } from "../lib/v8-flags.js";
import { readArguments } from "./placement.js";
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

/** A command that reads a secret may prompt on the terminal, which only a child of the command's own process can open. */
async function mayPrompt(
  { argv, terminals = {} }: RunRequest,
  host: LoadOptions,
  loadConfig: LoadConfigFile,
): Promise<boolean> {
  if (!Object.values(terminals).some(Boolean)) return false;
  const options = { ...host, secretReader: { read: async () => "unread" } };
  const config = await loadConfig(readArguments(argv).options.config, options).catch(() => undefined);
  return Object.values(config?.secrets ?? {}).some(({ source }) => "command" in source);
}

export function createWindows(): Windows {
  loadCallPath();
  const openShared = sharedGateways();
  const loadConfig = recentConfigs();
  const gateways = new Set<Gateway>();
  let started = 0;

  return {
    async run(request, streams) {
      if (request.terminals) makeRoomForCommand();
      const host = { env: asProcessEnv(request.env), cwd: request.cwd };
      if (await mayPrompt(request, host, loadConfig)) return "declined";
      let own: Gateway | undefined;
      async function openGateway(options: GatewayOptions): Promise<Gateway> {
        const window = options.window && { ...options.window, parentPid: request.parentPid };
        own = await openShared({ ...options, window });
        gateways.add(own);
        return own;
      }
      // The first window launches the model early, and tunes V8 for all.
      const ownProcess = !request.terminals && started++ === 0 ? { exitAtNextSignal() {} } : undefined;
      const status = await runCommand(request.argv, { ...streams, ...host, openGateway, loadConfig, ownProcess });
      if (own) gateways.delete(own);
      return status;
    },

    servers: (workspace) =>
      [...gateways].flatMap(({ config, servers }) => (config.workspace === workspace ? servers.offered() : [])),
  };
}
