/** The life of a command's gateway: opened from the global options, and closed however the command ends. */

import type { Config } from "../config/config.js";
import { loadConfig } from "../config/load.js";
import { defaultConfigFile } from "../config/location.js";
import { ConfigWatch } from "../config/watch.js";
import { type Caller, localCaller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { openGateway } from "../gateway.js";
import { GatewayError } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import { mayNeedServer } from "../policy/rules.js";
import { EXIT, exitStatusAfter, reportFailure } from "./failure.js";
import { currentRun, dataFolder, io } from "./surroundings.js";
import { createMessages, type Messages } from "./terminal/messages.js";
import { printJson, printLines } from "./terminal/output.js";

export interface GlobalOptions {
  config?: string;
  dataDir?: string;
  json?: boolean;
  /** The profile whose rights the command has. */
  actAs?: string;
  /** For a command that works on a file: the config, if there is one, gives only the model. */
  modelOnly?: boolean;
}

export interface Session {
  gateway: Gateway;
  caller: Caller;
  dataDir: string;
  log: Messages;
  /** Resolves at the first signal to stop. */
  stopped: Promise<NodeJS.Signals>;
}

/** What a one-shot command has to say, in both forms. Only the one that is asked for is worked out. */
export interface Report {
  json(): unknown;
  lines(): string[];
  failed?: boolean;
}

function warnOfConfig({ file, warnings }: Config, log: Log): void {
  if (!file) {
    log.warn(
      `There is no config file at ${defaultConfigFile()}, so there are no servers. ` +
        "Point --config or TOOLCADDY_CONFIG at a file with mcpServers, such as your client's.",
    );
  }
  for (const warning of warnings) log.warn(warning);
}

export async function withSession(
  options: GlobalOptions,
  { oneShot }: { oneShot: boolean },
  work: (session: Session) => Promise<void>,
): Promise<void> {
  currentRun().handlesStop = true;
  const { stopped } = currentRun();
  const log = createMessages({ oneShot });
  const configWatch = oneShot ? undefined : new ConfigWatch(options.config);
  const whole = await (configWatch?.load() ?? loadConfig(options.config, io()));
  if (!options.modelOnly) warnOfConfig(whole, log);
  else for (const warning of whole.warnings) if (warning.includes('"embeddings"')) log.warn(warning);
  const config = options.modelOnly ? { ...whole, servers: [], agents: [], domains: {} } : whole;
  const caller = localCaller(config, oneShot ? "cli" : "stdio", options.actAs);
  const dataDir = dataFolder(options.dataDir);
  const needsServer = (name: string) => mayNeedServer(config, options.actAs, name);
  const gateway = await (io().openGateway ?? openGateway)({
    needsServer,
    config,
    configWatch,
    dataDir,
    log,
    onProgress: log.progress,
    oneShot,
  });
  try {
    await work({ gateway, caller, dataDir, log, stopped });
  } finally {
    log.end();
    await gateway.close();
  }
}

/** Runs a one-shot command, and prints its report. */
export function report(
  options: GlobalOptions,
  work: (context: { gateway: Gateway; caller: Caller; log: Messages; signal: AbortSignal }) => Promise<Report>,
): Promise<void> {
  return withSession(options, { oneShot: true }, async ({ gateway, caller, log, stopped }) => {
    const interruption = new AbortController();
    const finish = async () => {
      const { json, lines, failed } = await work({ gateway, caller, log, signal: interruption.signal });
      return options.json ? { json: await json(), failed } : { lines: lines(), failed };
    };
    const outcome = await Promise.race([finish(), stopped]);
    log.end();
    if (typeof outcome === "string") {
      interruption.abort();
      reportFailure(new GatewayError("cancelled", `Stopped by ${outcome}.`), options.json === true);
      currentRun().exitCode = exitStatusAfter(outcome);
      return;
    }
    currentRun().exitCode = outcome.failed ? EXIT.failed : EXIT.done;
    if (outcome.lines) printLines(outcome.lines);
    else printJson(outcome.json);
  });
}
