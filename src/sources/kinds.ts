/** The table of source kinds: what opens each kind of endpoint. `SOURCE_KINDS` in config/source-kinds.ts reads them. */

import { type Credentials, credentialTarget } from "../access/credentials/credentials.js";
import type { Keyring } from "../access/credentials/keyring.js";
import type { Egress } from "../access/network/egress.js";
import type { Network } from "../access/network/network.js";
import type { Config, ServerConfig } from "../config/config.js";
import type { Endpoint, McpEndpoint } from "../config/source-kinds.js";
import type { Secrets } from "../domain/accounts.js";
import type { Listing } from "../domain/listing.js";
import type { FindScriptFaults } from "../domain/saved-script.js";
import type { Tracer } from "../lib/tracing.js";
import type { Store } from "../store/store.js";
import { type Driver, DriverSource } from "./driver.js";
import { functionDriver } from "./function-driver.js";
import { grpcDriver } from "./grpc/grpc-driver.js";
import type { HealthChecks } from "./health/health-checks.js";
import type { Launch } from "./mcp/launch.js";
import { LostState } from "./mcp/lost-state.js";
import { McpSource } from "./mcp/mcp-source.js";
import type { StdioClient } from "./mcp/stdio-client.js";
import { openApiDriver } from "./openapi/openapi-driver.js";
import { Pool } from "./pool/pool.js";
import { restDriver } from "./rest/rest-driver.js";
import { scriptsDriver } from "./scripts-driver.js";
import type { Host, Source, SourceListener } from "./source.js";
import type { SqlHandlers } from "./sql/handlers.js";

type Opener<E extends Endpoint> = (
  server: ServerConfig,
  endpoint: E,
  deps: OpenerDeps,
  listener: SourceListener,
) => Source;

const openMcp: Opener<McpEndpoint> = (...given) => new McpSource(...given);

const OPENERS: { [Kind in Endpoint["kind"]]: Opener<Endpoint & { kind: Kind }> } = {
  stdio: openMcp,
  http: openMcp,
  sse: openMcp,
  url: openMcp,
  openapi: fromDriver(openApiDriver),
  rest: fromDriver(restDriver),
  grpc: fromDriver(grpcDriver),
  function: fromDriver(functionDriver),
  scripts: fromDriver(scriptsDriver),
  pool: (server, _endpoint, deps, listener) => new Pool(server, { ...deps, listener }),
};

/** Makes a source of a `Driver`, which is all that a protocol needs if it offers only tools. */
function fromDriver<E extends Endpoint>(createDriver: (endpoint: E, keyring: Keyring, deps: SourceDeps) => Driver) {
  return (server: ServerConfig, endpoint: E, deps: OpenerDeps, listener: SourceListener): Source => {
    const keyring = deps.credentials.keyring(credentialTarget(server, endpoint, deps.network));
    return new DriverSource(server, createDriver(endpoint, keyring, deps), keyring, listener);
  };
}

/** The parts of one gateway that its sources use. */
interface SourceDeps {
  config: Pick<Config, "secrets" | "region">;
  catalog: { listing(server: string): Listing | undefined };
  store: { listings: Pick<Store["listings"], "records"> };
  checks: Pick<HealthChecks, "problem" | "noteInstance">;
  credentials: Pick<Credentials, "keyring">;
  stdioClient: StdioClient;
  secrets: Secrets;
  egress: Egress;
  network: Network;
  tracer?: Tracer;
  findScriptFaults: FindScriptFaults;
  sqlHandlers: Pick<SqlHandlers, "invoke">;
  dataDir: string;
  /** The gateway runs one command and exits, so nothing can be left to finish in the background. */
  oneShot: boolean;
  /** The default is this process. */
  host?: Host;
  /** Replaces how stdio servers are started, so that a test can run one in its own process. */
  launchServer?: Launch;
}

export interface OpenerDeps extends SourceDeps {
  host: Host;
  lostState: LostState;
  open: OpenSource;
}

export type OpenSource = (server: ServerConfig, endpoint: Endpoint, listener: SourceListener) => Source;

/** Opening a source connects to nothing: a source connects when it is first used. */
export function sourceOpener(deps: SourceDeps): OpenSource {
  const open: OpenSource = (server, endpoint, listener) =>
    (OPENERS[endpoint.kind] as Opener<Endpoint>)(server, endpoint, shared, listener);
  const shared = { ...deps, host: deps.host ?? { env: process.env }, lostState: new LostState(), open };
  return open;
}
