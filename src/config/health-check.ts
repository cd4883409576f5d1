import { z } from "zod";
import type { JsonObject } from "../lib/json/values.js";
import type { DirectEndpoint } from "./endpoints.js";
import { EntryProblem, parseEntry } from "./problems.js";
import type { Variables } from "./variables.js";

const DAY_SECONDS = 86_400;

export interface HealthCheck {
  url: string;
  interval_seconds?: number;
}

/** Its `url` may be a path, which is taken from the address beside it. */
export const healthCheckSchema = z.strictObject({
  url: z.string().trim().min(1),
  interval_seconds: z.number().min(1).max(DAY_SECONDS).optional(),
});

export function readHealthCheck(raw: JsonObject, address: DirectEndpoint, variables: Variables) {
  const check = parseEntry(z.object({ health_check: healthCheckSchema.optional() }), raw).health_check;
  if (!check) return undefined;
  const written = variables.expand(check.url);
  variables.assertAllSet();
  const base = "url" in address && address.url && URL.canParse(address.url) ? address.url : undefined;
  const url = URL.canParse(written, base) ? new URL(written, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new EntryProblem('"health_check.url" must be an http:// or https:// address with no login, or a path on one');
  }
  return { ...check, url: url.href };
}
