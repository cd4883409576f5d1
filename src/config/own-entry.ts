/** Recognises Toolcaddy's own entry among the servers of a client's file. */
import { createRequire } from "node:module";
import { isJsonObject } from "../lib/json/values.js";

/**
 * This variable is set for every launched server, so that a gateway started by a wrapper script knows that it is
 * nested.
 */
export const LAUNCHED_BY_GATEWAY = "TOOLCADDY_UPSTREAM";

const PROGRAM = /(^|[\\/])toolcaddy(@[^\\/]*|\.(cmd|exe|ps1)|[\\/]dist[\\/]cli[\\/]main\.js)?$/i;
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/i;

export function cliFile(): string {
  return createRequire(import.meta.url).resolve("#dist/cli/main.js");
}

export function isGatewayEntry(name: string, entry: unknown): boolean {
  if (!isJsonObject(entry)) return false;
  const url = entry.url ?? entry.httpUrl ?? entry.serverUrl;
  if (typeof url === "string") return name === "toolcaddy" && LOOPBACK.test(url);
  const given = [entry.command, entry.args].flat().filter((word) => typeof word === "string");
  // A whole command line may be one word, as after `sh -c`.
  const words = given.flatMap((word) => [word, ...word.split(/[\s"']+/)]);
  const serve = words.lastIndexOf("serve");
  return serve > 0 && words.slice(0, serve).some((word) => PROGRAM.test(word) || word === cliFile());
}
