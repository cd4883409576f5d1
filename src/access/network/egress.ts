/** Keeps registered servers to `registry.allowed_hosts`, so that the API can't be used to reach a private network. */
import { lookup as systemLookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import type { Agent } from "undici";
import type { Config } from "../../config/config.js";
import type { Secrets } from "../../domain/accounts.js";
import { GatewayError } from "../../lib/errors.js";
import { createAgent, fetchThrough } from "./fetch.js";
import { covers, formatHostPort, type HostPort, httpUrl, isPublic, toHostPort, urlHostPort } from "./hosts.js";
import { followingRedirects } from "./redirects.js";

/** The only way out for an address given through the API. Each part rejects with `address_forbidden`. */
export interface Egress {
  /** For registration: looks the name up, and connects to nothing. `${...}` in the URL is plain text. */
  check(url: string | URL): Promise<URL>;
  /** Checks each connection as it is made, and each redirect. */
  fetch: typeof fetch;
  /** For a client that makes its own connections: it must dial this address, and not the name. */
  resolve(host: string, port: number): Promise<string>;
  close(): Promise<void>;
}

interface EgressDeps {
  config: Pick<Config, "registry">;
  secrets: Pick<Secrets, "known">;
  /** A name's addresses. The default asks the system. */
  lookup?(name: string): Promise<string[]>;
}

type Addresses = [string, ...string[]];

const askSystem = async (name: string) => (await systemLookup(name, { all: true })).map(({ address }) => address);

export function createEgress({ config, secrets, lookup = askSystem }: EgressDeps): Egress {
  async function allowedAddresses(target: HostPort): Promise<Addresses> {
    const { host, port } = target;
    const rules = config.registry.allowed_hosts;
    const ranges = rules.filter((rule) => rule.kind === "range" && (rule.port ?? port) === port);
    const named = rules.some((rule) => rule.kind === "name" && covers(rule, target));
    const matched = rules.some((rule) => rule.kind === "wildcard" && covers(rule, target));
    if (!named && !matched && ranges.length === 0) throw forbidden(target, false);

    const found = isIP(host) ? [host] : await lookup(host).catch(() => []);
    const [first, ...others] = found.filter(
      (address) =>
        named || (matched && isPublic(address)) || ranges.some((range) => covers(range, { host: address, port })),
    );
    if (first !== undefined) return [first, ...others];
    if (found.length > 0 || !(named || matched)) throw forbidden(target, matched);
    throw new GatewayError("upstream_unavailable", `No address was found for ${host}.`, {
      hint: "Check the name, and that the gateway's machine can look it up.",
    });
  }

  let current: { agent: Promise<Agent>; registry: Config["registry"] } | undefined;
  function agent(): Promise<Agent> {
    // Connections that an earlier list allowed take no new requests.
    if (current?.registry !== config.registry) {
      current?.agent.then((old) => old.close()).catch(() => {});
      const agent = createAgent(async (url) => ({ lookup: fixedLookup(await allowedAddresses(urlHostPort(url))) }));
      current = { agent, registry: config.registry };
    }
    return current.agent;
  }

  return {
    async check(written) {
      const url = httpUrl(written);
      await allowedAddresses(urlHostPort(url));
      return url;
    },
    fetch: followingRedirects(async (url, init) => fetchThrough(await agent(), url, init), secrets),
    resolve: async (host, port) => (await allowedAddresses(toHostPort(host, port)))[0],
    async close() {
      const closing = current;
      current = undefined;
      await (await closing?.agent)?.destroy();
    },
  };
}

/** The socket gets the addresses that were checked, so a name can't change its answer in between. */
function fixedLookup(addresses: Addresses): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, options, answer) =>
    setImmediate(() => (options.all ? answer(null, all) : answer(null, addresses[0], isIP(addresses[0]))));
}

/** It never says what a name resolved to, which would map the operator's network. */
function forbidden(target: HostPort, matchedWildcard: boolean): GatewayError {
  const entry = formatHostPort(target);
  const why = matchedWildcard
    ? 'is not a public address, so a wildcard in "registry.allowed_hosts" does not allow it'
    : 'is not in "registry.allowed_hosts"';
  return new GatewayError("address_forbidden", `${entry} ${why}.`, {
    hint: `The operator can add "${entry}" to "registry.allowed_hosts" in the config.`,
    details: { entry },
  });
}
