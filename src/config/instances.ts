/** Reads a pool: an entry with `instances`, each a deployment of the same server. */

import { z } from "zod";
import { key } from "../domain/keys.js";
import { clientRuleSchema, versionSchema } from "../domain/versions.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import type { EntryContext } from "./addresses.js";
import { EntryProblem, nearMiss, parseEntry } from "./problems.js";
import type { DirectEndpoint, Instance, PoolEndpoint } from "./source-kinds.js";
import { isToolListKey } from "./tool-filter.js";

export const MAX_INSTANCES = 1_000;
const label = z.string().trim().min(1).max(200);

/** What an instance says of itself, beside its address and credentials. */
export const instanceTraitsSchema = z
  .object({
    id: key(label, "Its name in events, errors and `status`.", { default: "The URL's host, or `#` and its position" }),
    version: key(versionSchema, "A semantic version.", { default: "The entry's, else the tool's own" }),
    tenant: key(label, "The one tenant that uses it.", { default: "Shared", restricts: true }),
    region: key(label, "Any label.", { default: "The entry's" }),
    weight: key(z.number().positive().max(1_000_000), "Its share of the calls.", { default: "1" }),
    compatible_clients: key(
      z.array(clientRuleSchema),
      "Names of clients, each with an optional range: `cursor@>=1.2`, `claude-*`.",
      { default: "The entry's, else any" },
    ),
  })
  .partial();
const TRAIT_KEYS = Object.keys(instanceTraitsSchema.shape);
export const poolKeys = z.object({
  instances: key(
    z.array(instanceTraitsSchema.loose()).optional(),
    `Up to ${MAX_INSTANCES} deployments of the server. Each may also have its own address, credentials, \`health_check\` and \`disabled\`, and takes the rest from the entry.`,
  ),
});
/** Each instance is checked apart, once it has been given what it inherits. */
const listSchema = z.object({ instances: z.array(z.record(z.string(), z.unknown())).max(MAX_INSTANCES) });

/** An instance's values for these keys are added to the entry's. For any other key, they replace the entry's. */
const MERGED_KEYS = ["headers", "env"];
const SERVER_KEYS = ["required_scopes", "sensitivity", "tool_overrides", "instances"];
/** A placeholder address, with which an entry that has no instances can still be read to find its kind. */
const NO_ADDRESS = "https://instance.invalid/";

type ReadOne = (raw: JsonObject) => Promise<Instance["endpoint"]>;

function withShared(shared: JsonObject, own: JsonObject): JsonObject {
  const entry = { ...shared, ...own };
  for (const key of MERGED_KEYS) {
    const [common, added] = [shared[key], own[key]];
    if (!isJsonObject(common) || !isJsonObject(added)) continue;
    const fold = (name: string) => (key === "headers" ? name.toLowerCase() : name);
    const replaced = new Set(Object.keys(added).map(fold));
    entry[key] = {
      ...Object.fromEntries(Object.entries(common).filter(([name]) => !replaced.has(fold(name)))),
      ...added,
    };
  }
  return entry;
}

/** A misspelt `tenant`, or a restriction that is not read on an instance, would leave it open to everyone. */
function checkKeys(own: JsonObject): void {
  for (const key of Object.keys(own)) {
    if (SERVER_KEYS.includes(key) || isToolListKey(key)) {
      throw new EntryProblem(`${JSON.stringify(key)} is for the whole server; move it to the server's entry`);
    }
    const meant = nearMiss(key, [...TRAIT_KEYS, "health_check"]);
    if (meant) throw new EntryProblem(`${JSON.stringify(key)} is not read. Did you mean "${meant}"?`);
  }
}

/** An instance's default id is only its host, since the rest of a URL may hold a key. */
function endpointHost(endpoint: DirectEndpoint): string | undefined {
  return "url" in endpoint && endpoint.url && URL.canParse(endpoint.url) ? new URL(endpoint.url).host : undefined;
}

async function readInstance(shared: JsonObject, written: JsonObject, readOne: ReadOne) {
  // A null means an absent key, except for `tenant`: there it is refused, so that it can't share an instance by mistake.
  const given = Object.entries(written).filter(([key, value]) => key === "tenant" || (value ?? null) !== null);
  const own = Object.fromEntries(given);
  checkKeys(own);
  const { version, region, compatible_clients } = shared;
  const traits = parseEntry(instanceTraitsSchema, { version, region, compatible_clients, ...own });
  return { traits, endpoint: await readOne(withShared(shared, own)) };
}

/** Reads an entry that has `instances`. Each takes from the entry whatever it does not say itself. */
export async function readPool(raw: JsonObject, readOne: ReadOne): Promise<PoolEndpoint> {
  const { instances: _, ...shared } = raw;
  const instances: Instance[] = [];
  const ids = new Set<string>();
  for (const [at, written] of parseEntry(listSchema, raw).instances.entries()) {
    if (written.disabled === true || written.enabled === false) continue;
    const { traits, endpoint } = await readInstance(shared, written, readOne).catch((error: unknown) => {
      throw error instanceof EntryProblem
        ? new EntryProblem(`instance ${at + 1}: ${error.message}`, error.missing)
        : error;
    });
    const { version, tenant, region, weight = 1, compatible_clients: compatibleClients } = traits;
    const host = endpointHost(endpoint);
    const id = traits.id ?? (host && !ids.has(host) ? host : `${host ?? ""}#${at + 1}`);
    if (ids.has(id)) throw new EntryProblem(`two instances have the id ${JSON.stringify(id)}`);
    ids.add(id);
    const key = fingerprintJson(JSON.stringify([id, endpoint, tenant, version]));
    instances.push({ id, key, endpoint, version, tenant, region, weight, compatibleClients });
  }
  const stated = shared.type === "rest" ? "rest" : undefined;
  const of = instances[0]?.endpoint.kind ?? stated ?? (await emptyPoolKind(shared, readOne));
  return { kind: "pool", of, instances };
}

function emptyPoolKind(shared: JsonObject, readOne: ReadOne): Promise<DirectEndpoint["kind"]> {
  return readOne(shared.command ? shared : { url: NO_ADDRESS, ...shared }).then(
    ({ kind }) => kind,
    () => "url",
  );
}

/** Reads the `health_check` of a server or an instance. */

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
