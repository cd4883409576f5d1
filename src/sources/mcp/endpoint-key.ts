import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { McpEndpoint, StdioEndpoint } from "../../config/endpoints.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";

/**
 * The folder that shapes what a server offers. Clients start the gateway in each project's folder, and a server that
 * names no relative path is the same in all of them, so it isn't listed again for each.
 */
function folderOf({ command, args, cwd }: StdioEndpoint): string | undefined {
  const isRelativePath = (word: string) => !isAbsolute(word) && existsSync(word);
  return cwd ?? ([command, ...args].some(isRelativePath) ? process.cwd() : undefined);
}

/** What a server can see, or the image that it runs in, may change what it offers. */
const sandboxOf = ({ sandbox }: StdioEndpoint) => (sandbox ? [JSON.stringify(sandbox)] : []);

export function endpointKey(endpoint: McpEndpoint): string {
  const address =
    endpoint.kind === "stdio"
      ? [endpoint.command, endpoint.args, folderOf(endpoint), endpoint.env, ...sandboxOf(endpoint)]
      : [endpoint.url, endpoint.headers];
  const { auth } = endpoint;
  if (!auth) return fingerprintJson(address);
  const listers = auth.sharing === "shared" ? undefined : [auth.listing, [...auth.accounts]];
  return fingerprintJson([...address, JSON.stringify([auth.sharing, auth.method, listers])]);
}
