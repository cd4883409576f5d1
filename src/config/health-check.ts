/** Reads the `health_check` of a server or an instance. */

import { z } from "zod";
import { key } from "../domain/keys.js";
import type { JsonObject } from "../lib/json/values.js";
import type { EntryContext } from "./addresses.js";
import type { DirectEndpoint } from "./endpoints.js";
import { EntryProblem, parseEntry } from "./problems.js";

export const healthCheckSchema = z.strictObject({
  url: key(z.string().trim().min(1), "An address to poll, or a path on the server's own."),
  interval_seconds: key(z.number().min(1).max(86_400).optional(), "The time between checks.", { default: "30" }),
});
export type HealthCheck = z.output<typeof healthCheckSchema>;

export const healthCheckKeys = z.object({
  health_check: key(healthCheckSchema.optional(), "An active check. Calls avoid an instance while it fails."),
});

export function readHealthCheck(raw: JsonObject, address: DirectEndpoint, { variables }: EntryContext) {
  const check = parseEntry(healthCheckKeys, raw).health_check;
  if (!check) return undefined;
  const written = variables.expand(check.url);
  variables.assertAllSet();
  const base = "url" in address && address.url && URL.canParse(address.url) ? address.url : undefined;
  const url = URL.parse(written, base);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new EntryProblem('"health_check.url" must be an http:// or https:// address with no login, or a path on one');
  }
  return { ...check, url: url.href };
}
