/** `toolcaddy serve`. Clients launch it often, so this file imports little, and loads the gateway only as it runs. */

import { setFlagsFromString } from "node:v8";
import { z } from "zod";
import { LAUNCHED_BY_GATEWAY, SERVED_ALONE } from "../../config/entries.js";
import { cacheDir } from "../../config/location.js";
import { exposureModeOf } from "../../domain/memberships.js";
import { unsharedKeys } from "../../features/workspace/shared-keys.js";
import { GatewayError } from "../../lib/errors.js";
import { favourSmallHeap, optimiseSooner } from "../../lib/v8-flags.js";
import { launchModelEarly, stopEarlyModel } from "../../models/local/model-process.js";
import { warnOfFailures } from "../../operations/text/servers.js";
import { mayNeedServer } from "../../policy/rules.js";
import { command } from "../command.js";
import { EXIT, type Invocation } from "../invocation.js";
import type { Session } from "../session.js";

const SMALL_CATALOG = 2000;
/** A large catalog is indexed first, since a heap that is kept small while it fills is collected over and over. */
const INDEXING_MS = 10_000;
const START_UP_MS = 500;

/** Suits V8 to a gateway that has just loaded its catalog. */
function tuneRuntime(toolCount: number, http = false): void {
  if (toolCount <= SMALL_CATALOG) {
    favourSmallHeap();
    // A small catalog is indexed before its inlined code is ready, and compiling that takes a core from the model.
    setFlagsFromString("--no-turbo-inlining");
    setTimeout(() => setFlagsFromString("--turbo-inlining"), START_UP_MS).unref();
    setTimeout(optimiseSooner, START_UP_MS).unref();
  } else if (!http) setTimeout(favourSmallHeap, INDEXING_MS).unref();
}

async function onStdio({ gateway, caller, log }: Session, { io, stopped }: Invocation): Promise<void> {
  const { serveMcpOnStdio } = await import("../../mcp/stdio.js");
  if (io.stdin.isTTY) log.info("Serving MCP on stdio, for a client to launch. To serve a URL, add --http.");
  await Promise.race([serveMcpOnStdio(gateway, caller, io), stopped]);
}

/** Serves one server under its own name. That needs no search, so no model is launched. */
async function asServer(name: string, invocation: Invocation): Promise<number> {
  const [{ withSession }, { serveMcpOnStdio }, { serverSurface }] = await Promise.all([
    import("../session.js"),
    import("../../mcp/stdio.js"),
    import("../../mcp/server-surface.js"),
  ]);
  const { io, stopped } = invocation;
  // An entry with `from_client` then takes this command's variables and folder.
  Object.assign(io.env, { [SERVED_ALONE]: name });
  return withSession(invocation, { oneShot: false, serving: true, oneServer: name }, async ({ gateway, caller }) => {
    if (io.ownProcess) tuneRuntime(gateway.catalog.inventory().length);
    await Promise.race([serveMcpOnStdio(gateway, caller, io, serverSurface(gateway, caller, name)), stopped]);
    return EXIT.done;
  });
}

async function onHttp({ gateway, log }: Session, invocation: Invocation, { host = "127.0.0.1", port = 7411 }) {
  const { serveHttp } = await import("../../http/server.js");
  const { url, tokenSource, drain, close } = await serveHttp(gateway, { host, port, dataDir: invocation.dataDir, log });
  log.info(`Listening on ${url} (MCP at /mcp, REST at /api/v1)`);
  if (gateway.config.databaseUrl) {
    for (const warning of unsharedKeys({ needsToken: tokenSource !== undefined })) log.warn(warning);
  }
  log.info(tokenSource ? `The admin token is in ${tokenSource}` : 'No token is needed, as http.auth is "none".');
  // The first look at readiness sets off the preparations for a search.
  gateway.health.readiness();
  const signal = await invocation.stopped;
  invocation.io.ownProcess?.exitAtNextSignal();
  log.info("Stopping, once the calls in flight have finished. A second signal stops at once.");
  // Whoever is at a terminal has no balancer to wait for.
  await drain(signal === "SIGTERM" ? gateway.config.http.drainDelaySeconds : 0);
  await close();
}

export const commands = [
  command({
    usage: "serve",
    summary: "Serve MCP on stdio, or MCP and REST over HTTP",
    description:
      "On stdio it writes nothing but JSON-RPC to stdout, logs config warnings and broken entries to stderr, and ends when stdin does. It follows changes to the config. Unless it has `--no-daemon`, it is a relay to a process that all windows share. Over HTTP it prints its URL on stderr, and takes no `--profile`.",
    takesProfile: true,
    input: {
      server: z.string().optional().describe("Serve only this server, with its tools under their own names"),
      http: z.boolean().optional().describe("Serve over HTTP"),
      host: z.string().optional().describe("The address to listen on. The default is 127.0.0.1"),
      port: z
        .int()
        .min(0)
        .max(65535)
        .optional()
        .describe("The port to listen on: 7411 by default, and any free one for 0"),
    },
    flags: { server: "--server <name>" },
    async run({ http, server, ...address }, invocation) {
      const { io, options } = invocation;
      if (!http && Object.keys(address).length > 0) {
        throw new GatewayError("request_invalid", "--host and --port are for serving over HTTP.", {
          hint: "Add --http.",
        });
      }
      if (http && options.profile !== undefined) {
        throw new GatewayError("request_invalid", "--profile and TOOLCADDY_PROFILE are not for serving over HTTP.", {
          hint: "Each HTTP caller has the rights of their token: make one with toolcaddy token create NAME --profile PROFILE",
        });
      }
      if (http && server !== undefined) {
        throw new GatewayError("request_invalid", "--server is for serving on stdio.", {
          hint: "Over HTTP, each server is at /mcp/servers/NAME.",
        });
      }
      if (!http && io.env[LAUNCHED_BY_GATEWAY]) {
        const message = "Toolcaddy was launched as a server of Toolcaddy, and never proxies itself.";
        throw new GatewayError("config_invalid", message, { hint: "Remove this server from the config." });
      }
      // A stop while the gateway loads is no failure either.
      invocation.handlesStop = true;
      if (server !== undefined) return asServer(server, invocation);
      // The model starts first, so that it loads in its own process while this one loads the gateway.
      if (io.ownProcess) launchModelEarly(cacheDir(io));
      const [{ withSession }, { requireDelegateModel }] = await Promise.all([
        import("../session.js"),
        import("../../config/models.js"),
      ]);
      return withSession(invocation, { oneShot: false, serving: true }, async (session) => {
        const { config, catalog, search, servers } = session.gateway;
        const ofProfiles = http ? Object.values(config.profiles).map((one) => one.tool_exposure_mode) : [];
        if ([exposureModeOf(config, session.caller), ...ofProfiles].includes("delegate")) requireDelegateModel(config);
        if (io.ownProcess) tuneRuntime(catalog.inventory().length, http);
        void search.preload().then(stopEarlyModel);
        // A server that was down last time may be well now, so only broken entries are reported.
        const broken = servers
          .list()
          .filter(({ name, state }) => state === "broken" && mayNeedServer(config, options.profile, name));
        warnOfFailures(broken, session.log);
        await (http ? onHttp(session, invocation, address) : onStdio(session, invocation));
        return EXIT.done;
      });
    },
  }),
];
