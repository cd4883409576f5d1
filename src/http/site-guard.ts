/** Host and Origin checks, which stop a web page from reaching the gateway through the user's browser. */
import { isIP, isIPv4, isIPv6 } from "node:net";
import type { Config } from "../config/config.js";
import { GatewayError } from "../lib/errors.js";

/** A host name in one spelling, without its port. Empty if it is not one. */
function canonicalHostname(host: string): string {
  return URL.parse(`http://${isIPv6(host) ? `[${host}]` : host}`)?.hostname ?? "";
}

export function isLoopback(host: string): boolean {
  const name = canonicalHostname(host);
  return name === "localhost" || name === "[::1]" || (isIPv4(name) && name.startsWith("127."));
}

/** As a browser would send it. Origins of other schemes, such as an extension's, are taken as written. */
export function canonicalOrigin(origin: string): string {
  return (/^https?:/i.test(origin) && URL.parse(origin)?.origin) || origin;
}

/** Returns the check for a request's headers, which throws `forbidden`. */
export function siteGuard(boundHost: string, { allowedHosts, allowedOrigins }: Config["http"], publicUrl?: string) {
  const own = publicUrl ? [new URL(publicUrl).origin] : [];
  const named = [boundHost, ...own, ...allowedHosts].map((host) =>
    canonicalHostname(host.replace(/^https?:\/\//i, "")),
  );
  const hosts = new Set(named.filter(Boolean));
  const origins = new Set([...own, ...allowedOrigins.map(canonicalOrigin)]);
  const exposed = !isLoopback(boundHost);

  function admitsHost(host: string): boolean {
    const name = canonicalHostname(host);
    if (isLoopback(host) || hosts.has(name)) return true;
    // Off loopback the token is compulsory and the names that lead here are unknown, so any passes unless the config
    // lists them. An IP address always passes, since DNS rebinding needs a name.
    return exposed && (allowedHosts.length === 0 || isIP(name.replace(/^\[|\]$/g, "")) > 0);
  }

  function admitsOrigin(origin: string, host: string): boolean {
    const site = URL.parse(origin)?.host ?? "";
    return origins.has(origin) || isLoopback(site) || (site !== "" && site === host.toLowerCase());
  }

  return ({ host = "", origin }: { host?: string; origin?: string }): void => {
    if (!admitsHost(host)) {
      throw new GatewayError("forbidden", `The gateway does not answer to the host "${host}".`, {
        hint: "If that name is yours, add it to http.allowed_hosts in the config.",
      });
    }
    if (origin !== undefined && !admitsOrigin(origin, host)) {
      throw new GatewayError("forbidden", `Pages from "${origin}" may not use the gateway.`, {
        hint: "If that site is yours, add it to http.allowed_origins in the config.",
      });
    }
  };
}
