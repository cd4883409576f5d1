import type { Config } from "../config/config.js";
import { profileNamed } from "../domain/caller.js";
import { wildcards } from "../lib/wildcards.js";

/** False only where a profile rules a server out by name, so that nothing it might list could matter. */
export function mayNeedServer(config: Pick<Config, "profiles">, profile: string | undefined, server: string): boolean {
  const { allow = {}, deny = {} } = (profile !== undefined && profileNamed(config, profile)) || {};
  if (deny.servers && wildcards(deny.servers).test(server)) return false;
  return !allow.servers || Boolean(allow.tools || allow.tags) || wildcards(allow.servers).test(server);
}
