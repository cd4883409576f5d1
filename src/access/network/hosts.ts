/** Parses addresses, and matches them against the operator's host rules. */
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { canonicalHost, type HostRule } from "../../config/host-rule.js";
import { GatewayError } from "../../lib/errors.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export interface HostPort {
  /** As `canonicalHost` spells it. */
  host: string;
  port: number;
}

export function toHostPort(written: string, port: number): HostPort {
  const host = canonicalHost(written);
  if (host !== undefined && Number.isInteger(port) && port > 0 && port <= 65_535) return { host, port };
  throw new GatewayError("address_forbidden", "The address is not a valid host and port.");
}

export function urlHostPort({ hostname, port, protocol }: Pick<URL, "hostname" | "port" | "protocol">): HostPort {
  return toHostPort(hostname, Number(port || (protocol === "https:" ? 443 : 80)));
}

/** The messages leave the URL out, as it may hold a key. */
export function httpUrl(written: string | URL, base?: URL): URL {
  const url = URL.canParse(String(written), base?.href) ? new URL(written, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new GatewayError("address_forbidden", "The URL is not an address that starts with http:// or https://.");
  }
  if (url.username || url.password) {
    throw new GatewayError("address_forbidden", "The URL holds a user name or password.", {
      hint: "Leave them out, and use a secret that the config grants.",
    });
  }
  return url;
}

/** As it would be written in a list of hosts. */
export function formatHostPort({ host, port }: HostPort): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

/** Looks nothing up: a range covers only a host that is an address. */
export function covers(rule: HostRule, { host, port }: HostPort): boolean {
  if (rule.port !== undefined && rule.port !== port) return false;
  if (rule.kind === "name") return rule.name === host;
  if (rule.kind === "wildcard") return host.endsWith(rule.suffix);
  if (!isIP(host)) return false;
  const [address, range] = [ipaddr.process(host), ipaddr.parse(rule.address)];
  return address.kind() === range.kind() && address.match(range, rule.bits);
}

/** IPv6 forms that wrap an IPv4 address for a tunnel or translator are not public, whatever they wrap. */
export function isPublic(written: string): boolean {
  const address = ipaddr.process(written);
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}
