import { cacheDir } from "../../config/location.js";
import { LAUNCHED_BY_GATEWAY } from "../../config/own-entry.js";
import { unsharedKeys } from "../../features/health/shared-keys.js";
import { GatewayError } from "../../lib/errors.js";
import { launchModelEarly, stopEarlyModel } from "../../models/local/model-process.js";
import { mayNeedServer } from "../../policy/rules.js";
import { tuneRuntime } from "../runtime.js";
import type { GlobalOptions, Session } from "../session.js";
import { io } from "../surroundings.js";

interface ServeOptions extends GlobalOptions {
  http?: boolean;
  host?: string;
  port?: number;
}

async function onStdio({ gateway, caller, log, stopped }: Session): Promise<void> {
  const { serveMcpOnStdio } = await import("../../mcp/stdio.js");
  if (io().stdin.isTTY) log.info("Serving MCP on stdio, for a client to launch. To serve a URL, add --http.");
  await Promise.race([serveMcpOnStdio(gateway, caller), stopped]);
}

async function onHttp({ gateway, dataDir, log, stopped }: Session, options: ServeOptions): Promise<void> {
  const { host = "127.0.0.1", port = 7411 } = options;
  const { serveHttp } = await import("../../http/server.js");
  const { url, tokenSource, drain, close } = await serveHttp(gateway, { host, port, dataDir, log });
  log.info(`Listening on ${url} (MCP at /mcp, REST at /api/v1)`);
  if (gateway.config.databaseUrl)
    for (const warning of unsharedKeys({ needsToken: tokenSource !== undefined })) log.warn(warning);
  log.info(tokenSource ? `The admin token is in ${tokenSource}` : 'No token is needed, as http.auth is "none".');
  gateway.health.readiness();
  const signal = await stopped;
  io().ownProcess?.exitAtNextSignal();
  log.info("Stopping, once the calls in flight have finished. A second signal stops at once.");
  // Whoever is at a terminal has no balancer to wait for.
  await drain(signal === "SIGTERM" ? gateway.config.drain.delaySeconds : 0);
  await close();
}

export async function run(options: ServeOptions): Promise<void> {
  if (!options.http && (options.host !== undefined || options.port !== undefined)) {
    throw new GatewayError("request_invalid", "--host and --port are for serving over HTTP.", { hint: "Add --http." });
  }
  if (options.http && options.actAs !== undefined) {
    throw new GatewayError("request_invalid", "--profile and TOOLCADDY_PROFILE are not for serving over HTTP.", {
      hint: "Each HTTP caller has the rights of their token: make one with toolcaddy token create NAME --profile PROFILE",
    });
  }
  if (!options.http && io().env[LAUNCHED_BY_GATEWAY]) {
    throw new GatewayError(
      "config_invalid",
      "Toolcaddy was launched as a server of Toolcaddy, and never proxies itself.",
      {
        hint: "Remove this server from the config.",
      },
    );
  }
  // First, so that the model loads in its own process while this one loads the gateway.
  if (io().ownProcess) launchModelEarly(cacheDir());
  const [{ withSession }, { warnOfFailures }, { requireDelegateModel }] = await Promise.all([
    import("../session.js"),
    import("../servers.js"),
    import("../../config/models.js"),
  ]);
  await withSession(options, { oneShot: false }, (session) => {
    if (session.gateway.config.toolExposureMode === "delegate") requireDelegateModel(session.gateway.config);
    if (io().ownProcess)
      tuneRuntime({ tools: session.gateway.catalog.inventory().length, http: options.http === true });
    void session.gateway.search.preload();
    stopEarlyModel();
    // A server that was down last time may be well now. It is logged if it fails again.
    const broken = session.gateway.servers
      .list()
      .filter(({ name, state }) => state === "broken" && mayNeedServer(session.gateway.config, options.actAs, name));
    warnOfFailures(broken, session.log);
    return options.http ? onHttp(session, options) : onStdio(session);
  });
}
