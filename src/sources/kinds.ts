import { type Credentials, credentialTarget } from "../access/credentials/credentials.js";
import type { Egress } from "../access/network/egress.js";
import type { ServerConfig } from "../config/config.js";
import type { Endpoint } from "../config/endpoints.js";
import type { Listing } from "../domain/listing.js";
import type { Secrets } from "../domain/secrets.js";
import type { Log } from "../lib/log.js";
import { DriverSource } from "./driver.js";
import { functionDriver } from "./function-driver.js";
import { grpcDriver } from "./grpc/grpc-driver.js";
import { LostState } from "./mcp/lost-state.js";
import { McpSource } from "./mcp/mcp-source.js";
import type { StdioClient } from "./mcp/stdio-client.js";
import { openApiDriver } from "./openapi/openapi-driver.js";
import { Pool, type PoolDeps } from "./pool/pool.js";
import { type RestDeps, restDriver } from "./rest/rest-driver.js";
import type { Source, SourceListener } from "./source.js";

export interface SourceDeps extends RestDeps, Pick<PoolDeps, "checks" | "oneShot"> {
  config: RestDeps["config"] & PoolDeps["config"];
  catalog: { listing(server: string): Listing | undefined };
  residence: StdioClient;
  credentials: Pick<Credentials, "keyring">;
  secrets: Secrets;
  egress: Egress;
  log: Log;
}

export type OpenSource = (server: ServerConfig, endpoint: Endpoint, listener: SourceListener) => Source;

/** Opening a source connects to nothing. */
export function sourceOpener(deps: SourceDeps): OpenSource {
  const { residence, credentials } = deps;
  const lostState = new LostState();
  const open: OpenSource = (server, endpoint, listener) => {
    const lastListing = () => deps.catalog.listing(server.name);
    switch (endpoint.kind) {
      case "pool":
        return new Pool(server, listener, { ...deps, open, lastListing });
      case "stdio":
      case "http":
      case "sse":
      case "url":
        return new McpSource(server, endpoint, listener, {
          resident: residence.viewFor(server.name),
          lostState,
          credentials,
          // The catalog has the listing of the whole pool, not of this instance.
          lastListing: server.pooled ? () => undefined : lastListing,
        });
      case "function":
        return new DriverSource(server, functionDriver(server.name, endpoint), listener);
      case "grpc": {
        const keyring = credentials.keyring(credentialTarget(server, endpoint));
        return new DriverSource(server, grpcDriver(server, endpoint, keyring, deps), listener);
      }
      case "openapi":
        return new DriverSource(
          server,
          openApiDriver(endpoint, credentials.keyring(credentialTarget(server, endpoint))),
          listener,
        );
      case "rest": {
        const keyring = credentials.keyring(credentialTarget(server, endpoint));
        return new DriverSource(server, restDriver(server, endpoint, keyring, deps), listener);
      }
    }
  };
  return open;
}
