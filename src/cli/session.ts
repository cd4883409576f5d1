/** The life of a command's gateway: opened from the global options, and closed however the command ends. */
import type { Config } from "../config/config.js";
import { loadConfig } from "../config/load.js";
import { defaultConfigFile, type Environment } from "../config/location.js";
import { ConfigWatch } from "../config/watch.js";
import { serversInWindows } from "../daemon/records.js";
import { localCaller } from "../domain/caller.js";
import { type Gateway, type GatewayOptions, openGateway } from "../gateway.js";
import type { Log } from "../lib/log.js";
import type { Context } from "../operations/operation.js";
import { mayNeedServer } from "../policy/rules.js";
import { EXIT, type Invocation, type Report, type Surroundings } from "./invocation.js";
import { createMessages, type Messages } from "./terminal.js";

export interface Session extends Context {
  log: Messages;
}

interface SessionOptions {
  /** False for a command that serves until it is stopped, and so follows its config and works in the background. */
  oneShot: boolean;
  /** For a command that works on a file: the config, if there is one, gives only the model. */
  modelOnly?: boolean;
  /** For `serve`, which reports its own servers' health and not that of other windows. */
  serving?: boolean;
  /** For `serve --server`, which offers no search, and lists its one server when that is asked for. */
  oneServer?: string;
  editsConfig?: GatewayOptions["editsConfig"];
}

export async function withGateway<Result>(
  io: Pick<Surroundings, "openGateway">,
  options: GatewayOptions,
  work: (gateway: Gateway) => Promise<Result>,
): Promise<Result> {
  const gateway = await (io.openGateway ?? openGateway)(options);
  try {
    return await work(gateway);
  } finally {
    await gateway.close();
  }
}

function warnOfConfig({ file, warnings }: Config, log: Log, env: Environment, modelOnly = false): void {
  if (!file && !modelOnly) {
    log.warn(
      `There is no config file at ${defaultConfigFile(env)}, so there are no servers. ` +
        "Point --config or TOOLCADDY_CONFIG at a file with mcpServers, such as your client's.",
    );
  }
  for (const warning of warnings) if (!modelOnly || warning.includes('"embeddings"')) log.warn(warning);
}

/** Runs `work` on the command's gateway. It must end when the command is stopped, so that the servers are closed. */
export async function withSession(
  invocation: Invocation,
  { oneShot, modelOnly, serving, oneServer, editsConfig }: SessionOptions,
  work: (session: Session) => Promise<number>,
): Promise<number> {
  invocation.handlesStop = true;
  const { io, options, dataDir, signal } = invocation;
  const log = createMessages(invocation, { oneShot });
  const load = io.loadConfig ?? loadConfig;
  const configWatch = oneShot ? undefined : new ConfigWatch(options.config, io, load);
  const whole = await (configWatch?.load() ?? load(options.config, io));
  warnOfConfig(whole, log, io.env, modelOnly);
  const config = modelOnly ? { ...whole, servers: [], agents: [], domains: {} } : whole;
  const caller = localCaller(config, oneShot ? "cli" : "stdio", options.profile);
  const asksWindows = options.daemon && !serving;
  const parts = {
    config,
    configWatch,
    editsConfig,
    dataDir,
    log,
    oneShot,
    onProgress: log.progress,
    host: { env: io.env, cwd: io.cwd },
    noSearch: oneServer !== undefined,
    needsServer: (name: string) => oneServer === undefined && mayNeedServer(config, options.profile, name),
    window: serving ? { caller, oneServer } : undefined,
    serversInWindows: asksWindows ? (workspace: string) => serversInWindows(dataDir, workspace) : undefined,
  };
  return withGateway(io, parts, (gateway) => work({ gateway, caller, log, signal }).finally(log.end));
}

/** Runs a one-shot command, and prints its report. */
export function report(
  invocation: Invocation,
  work: (session: Session) => Promise<Report>,
  { modelOnly = false } = {},
) {
  return withSession(invocation, { oneShot: true, modelOnly }, async (session) => {
    const finished = work(session).then(async (made) => ({ ...made, text: await invocation.render(made) }));
    const outcome = await Promise.race([invocation.stopped, finished]);
    session.log.end();
    if (typeof outcome === "string") return invocation.failAsStopped(outcome);
    invocation.print(outcome.text);
    return outcome.failed ? EXIT.failed : EXIT.done;
  });
}
