import { pathToFileURL } from "node:url";
import { z } from "zod";
import { type JsonObject, nestsDeeper } from "../lib/json/values.js";
import { LIMITS, overNesting } from "../lib/limits.js";
import type { OpenApiEndpoint, Remote } from "./endpoints.js";
import { type ConfigLocation, resolvePath } from "./location.js";
import { EntryProblem, parseEntry } from "./problems.js";
import type { Variables } from "./variables.js";

const entrySchema = z.object({
  spec: z.union(
    [z.string().trim().min(1), z.record(z.string(), z.unknown())],
    "expected the file or URL of an OpenAPI description, or the description itself",
  ),
  server_variables: z
    .record(z.string(), z.union([z.string(), z.number()], "expected text").transform(String))
    .default({}),
});

function addressOf(written: string, origin: ConfigLocation): string {
  if (!/^https?:\/\//i.test(written)) return pathToFileURL(resolvePath(written, origin)).href;
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (!url) throw new EntryProblem('its "spec" is not a valid URL');
  if (url.username || url.password) throw new EntryProblem('its "spec" holds a login; give that as "auth"');
  url.hash = "";
  return url.href;
}

export function readOpenApi(
  raw: JsonObject,
  remote: Remote,
  variables: Variables,
  origin: ConfigLocation,
): OpenApiEndpoint {
  const entry = parseEntry(entrySchema, raw);
  if (nestsDeeper(entry.spec, LIMITS.nesting)) throw new EntryProblem(`its "spec" is ${overNesting(LIMITS.nesting)}`);
  const spec = typeof entry.spec === "string" ? variables.expand(entry.spec) : entry.spec;
  const values = Object.entries(entry.server_variables).map(([name, value]) => [name, variables.expand(value)]);
  variables.assertAllSet();
  return {
    kind: "openapi",
    ...remote,
    spec: typeof spec === "string" ? addressOf(spec, origin) : spec,
    serverVariables: Object.fromEntries(values),
  };
}
