/** Reads a list of allowed hosts: names, wildcards and address ranges. */
import { isIP } from "node:net";
import { z } from "zod";

/** One entry of a list of hosts. Without a port, it stands for every port. */
export type HostRule = { port?: number } & (
  | { kind: "name"; name: string }
  /** `suffix` starts with a dot, or is empty for `*`. */
  | { kind: "wildcard"; suffix: string }
  | { kind: "range"; address: string; bits: number }
);

const WITH_PORT = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/;
const HOST_NAME = /^[\w-]+(\.[\w-]+)*$/;

/** The one spelling of a name or address, as a URL has it but without brackets: `0x7f.1` is `127.0.0.1`. */
export function canonicalHost(host: string): string | undefined {
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  const url = `http://${bare.includes(":") ? `[${bare}]` : bare}`;
  if (/[\s/\\@?#[\]]/.test(bare) || !URL.canParse(url)) return undefined;
  const spelled = new URL(url).hostname.replace(/^\[|\]$|\.$/g, "");
  return isIP(spelled) || HOST_NAME.test(spelled) ? spelled : undefined;
}

function parseHostRule(entry: string): HostRule | undefined {
  const [, bracketed, plain, digits] = WITH_PORT.exec(entry) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port !== undefined && (port < 1 || port > 65_535)) return undefined;
  const written = bracketed ?? plain ?? entry;
  if (written === "*") return { kind: "wildcard", suffix: "", port };

  const [, star, rest = "", prefix] = /^(\*\.)?(.*?)(?:\/(\d+))?$/s.exec(written) ?? [];
  const host = canonicalHost(rest);
  if (host === undefined) return undefined;
  if (!isIP(host)) {
    if (prefix !== undefined) return undefined;
    return star ? { kind: "wildcard", suffix: `.${host}`, port } : { kind: "name", name: host, port };
  }
  const width = isIP(host) === 4 ? 32 : 128;
  const bits = Number(prefix ?? width);
  // A URL reads `10.1` as 10.0.0.1, which is not what `10.1/16` means.
  return star || bits > width || !isIP(rest) ? undefined : { kind: "range", address: host, bits, port };
}

export const hostRuleSchema = z.string().transform((entry, context) => {
  const rule = parseHostRule(entry.trim());
  if (rule) return rule;
  context.addIssue(
    'expected a host without a scheme or path, such as "api.example.com", "*.example.com:8443" or "10.0.0.0/8"',
  );
  return z.NEVER;
});
