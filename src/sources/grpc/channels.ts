/** The gRPC channels to one server. Idle ones keep no process alive. */
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { type ChannelCredentials, type ChannelOptions, Client, credentials } from "@grpc/grpc-js";
import { LRUCache } from "lru-cache";
import { loadSecureContext } from "../../access/network/certificates.js";
import type { Egress } from "../../access/network/egress.js";
import { formatHostPort, type HostPort, urlHostPort } from "../../access/network/hosts.js";
import type { GrpcEndpoint } from "../../config/endpoints.js";
import type { Secrets } from "../../domain/secrets.js";
import { LIMITS } from "../../lib/limits.js";

export interface ChannelDeps {
  secrets: Secrets;
  /** For a registered server. */
  egress?: Pick<Egress, "resolve">;
}

/** A name may answer with its addresses in turn. */
const MAX_ADDRESSES = 8;
const OPTIONS: ChannelOptions = {
  // Only the gateway knows which calls are safe to repeat.
  "grpc.enable_retries": 0,
  "grpc.service_config_disable_resolution": 1,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  // A shared pool would hand a new channel the back-off of the one that it replaces.
  "grpc.use_local_subchannel_pool": 1,
  "grpc.max_receive_message_length": LIMITS.upstreamMessageBytes,
};

export class Channels {
  readonly #url: URL;
  readonly #target: HostPort;
  readonly #open = new LRUCache<string, Client>({ max: MAX_ADDRESSES, dispose: (client) => client.close() });
  readonly #endpoint: GrpcEndpoint;
  readonly #deps: ChannelDeps;

  constructor(endpoint: GrpcEndpoint, deps: ChannelDeps) {
    this.#endpoint = endpoint;
    this.#deps = deps;
    this.#url = new URL(endpoint.url);
    this.#target = urlHostPort(this.#url);
  }

  /** A registered server's address is checked for each call, and that address is dialled, not the name. */
  async client(): Promise<Client> {
    const { host, port } = this.#target;
    const allowed = await this.#deps.egress?.resolve(host, port);
    const dialled = allowed ?? host;
    const address = `${isIP(dialled) ? `ipv${isIP(dialled)}` : "dns"}:${formatHostPort({ host: dialled, port })}`;
    const known = this.#open.get(address);
    if (known) return known;

    const security = await this.#security();
    const client =
      this.#open.get(address) ??
      new Client(address, security, {
        ...OPTIONS,
        "grpc.default_authority": this.#url.host,
        // TLS forbids an address as the server's name, and the library always sends one.
        "grpc.ssl_target_name_override": isIP(host) ? "unnamed.invalid" : host,
      });
    this.#open.set(address, client);
    return client;
  }

  /** After a failure to connect. The next call dials at once, and reads the certificates again. */
  discard(client: Client): void {
    for (const [address, open] of [...this.#open]) if (open === client) this.#open.delete(address);
  }

  close(): void {
    this.#open.clear();
  }

  async #security(): Promise<ChannelCredentials> {
    if (this.#url.protocol === "http:") return credentials.createInsecure();
    // A registered entry's `tls` could name any of the operator's secrets.
    const tls = this.#deps.egress ? undefined : this.#endpoint.tls;
    return credentials.createFromSecureContext(await loadSecureContext(tls ?? {}, this.#deps.secrets), {
      checkServerIdentity: (_, certificate) => checkServerIdentity(this.#target.host, certificate),
    });
  }
}
