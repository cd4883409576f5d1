/** Merges the listings of a pool's instances, which may have different tools, or different definitions of one. */
import type { ServerConfig } from "../../config/config.js";
import { type Instance, poolInstances } from "../../config/source-kinds.js";
import { mergeAccountListings, visibilityByFingerprint } from "../../domain/account-listings.js";
import {
  allDefinitions,
  type InstanceListing,
  type InstanceRef,
  type ListedTool,
  type Listing,
  type RawListing,
} from "../../domain/listing.js";
import type { Visibility } from "../../domain/tool.js";
import { newestFirst } from "../../domain/versions.js";

/**
 * The listings of the present instances. That of a registered instance which has left is kept until another serves its
 * tenants, so that its tools are reported as down rather than unknown.
 */
function currentInstanceListings(server: ServerConfig, known: readonly InstanceListing[]): InstanceListing[] {
  const instances = poolInstances(server);
  const keys = new Set(instances.map(({ key }) => key));
  const present = known.flatMap((listing) => listing.instances.filter(({ key }) => keys.has(key)));
  const served = new Set(present.map(({ tenant }) => tenant));
  const deployed = new Set(instances.map(({ tenant }) => tenant));
  const isUnreplaced = ({ tenant }: InstanceRef) =>
    server.origin !== "config" && !served.has(tenant) && (deployed.has(tenant) || !served.has(undefined));
  return known
    .map((listing) => ({
      ...listing,
      instances: listing.instances.filter((one) => keys.has(one.key) || isUnreplaced(one)),
    }))
    .filter((listing) => listing.instances.length > 0);
}

type VisibleDefinition = ListedTool & { reach?: Visibility };

/** A listing's current definitions, each with who may see it. A tool's main definition comes first. */
export function currentDefinitions(server: ServerConfig, listing: Listing): VisibleDefinition[] {
  const definitions = definitionsByTenant(server, listing);
  if (!listing.byAccount) return definitions;
  const reaches = visibilityByFingerprint(listing.byAccount);
  return definitions.flatMap((listed) => {
    const accounts = reaches.get(listed.fingerprint);
    return accounts ? { ...listed, reach: { ...(listed.reach ?? { except: [] }), accounts } } : [];
  });
}

function definitionsByTenant(server: ServerConfig, listing: Listing): VisibleDefinition[] {
  if (!listing.byInstance) return allDefinitions(listing);
  const listings = currentInstanceListings(server, listing.byInstance);
  const tenantsByFingerprint = new Map<string, Set<string | undefined>>();
  for (const { instances, fingerprints } of listings) {
    const tenants = new Set(instances.map(({ tenant }) => tenant));
    for (const fingerprint of fingerprints) {
      tenantsByFingerprint.set(fingerprint, new Set([...(tenantsByFingerprint.get(fingerprint) ?? []), ...tenants]));
    }
  }
  const everyone = [...poolInstances(server), ...listings.flatMap(({ instances }) => instances)];
  const deployed = [...new Set(everyone.flatMap(({ tenant }) => tenant ?? []))].sort();
  return allDefinitions(listing).flatMap((listed) => {
    const tenants = tenantsByFingerprint.get(listed.fingerprint);
    if (!tenants) return [];
    if (!tenants.has(undefined)) return { ...listed, reach: { only: deployed.filter((one) => tenants.has(one)) } };
    const except = deployed.filter((one) => !tenants.has(one));
    return except.length > 0 ? { ...listed, reach: { except } } : listed;
  });
}

interface ListedInstance {
  instance: Instance;
  listing: Listing;
}

const sharedThenNewest = (a: InstanceRef, b: InstanceRef) =>
  Number(a.tenant !== undefined) - Number(b.tenant !== undefined) || newestFirst(a.version, b.version);

function byInstance(answered: readonly ListedInstance[], last: Listing | undefined): InstanceListing[] {
  const groups = new Map<string, InstanceListing>();
  const add = (fingerprints: string[], instances: readonly InstanceRef[]) => {
    const group = groups.get(fingerprints.join()) ?? { instances: [], fingerprints };
    group.instances.push(...instances.map(({ key, tenant, version }) => ({ key, tenant, version })));
    groups.set(fingerprints.join(), group);
  };
  const keys = new Set(answered.map(({ instance }) => instance.key));
  // The earlier lists go first, so that of two definitions with one version, the one that was current stays so.
  for (const { instances, fingerprints } of last?.byInstance ?? []) {
    const silent = instances.filter(({ key }) => !keys.has(key));
    add(fingerprints, silent);
  }
  for (const { instance, listing } of answered) {
    const fingerprints = allDefinitions(listing).map(({ fingerprint }) => fingerprint);
    add(fingerprints, [instance]);
  }
  for (const { instances } of groups.values())
    instances.sort((a, b) => sharedThenNewest(a, b) || (a.key < b.key ? -1 : 1));
  return [...groups.values()];
}

/**
 * An instance that did not answer keeps what it listed last, so an outage changes no definition. Prompts, resources and
 * instructions come from a shared instance, since every tenant sees them.
 */
export function mergeListings(
  server: ServerConfig,
  answered: readonly ListedInstance[],
  last: Listing | undefined,
): RawListing {
  const listings = currentInstanceListings(server, byInstance(answered, last)).sort((a, b) =>
    sharedThenNewest(a.instances[0] as InstanceRef, b.instances[0] as InstanceRef),
  );
  const known = [...(last ? allDefinitions(last) : []), ...answered.flatMap(({ listing }) => allDefinitions(listing))];
  const byFingerprint = new Map(known.map((listed) => [listed.fingerprint, listed]));
  const main = new Map<string, ListedTool>();
  const variants: ListedTool[] = [];
  for (const fingerprint of new Set(listings.flatMap(({ fingerprints }) => fingerprints))) {
    const listed = byFingerprint.get(fingerprint) as ListedTool;
    if (main.has(listed.definition.name)) variants.push(listed);
    else main.set(listed.definition.name, listed);
  }

  const shared = answered.filter(({ instance }) => instance.tenant === undefined);
  const lead = shared.sort((a, b) => sharedThenNewest(a.instance, b.instance))[0]?.listing ?? last;
  const ttls = answered.flatMap(({ listing }) => listing.ttlMs ?? []);
  return {
    tools: [...main.values()].map(({ definition }) => definition),
    variants,
    byInstance: listings,
    byAccount: mergeAccountListings(
      shared.map(({ listing }) => listing),
      answered.length < poolInstances(server).length ? last : undefined,
      answered.filter((one) => !shared.includes(one)).map(({ listing }) => listing),
    ),
    prompts: lead?.prompts ?? [],
    resources: lead?.resources ?? [],
    templates: lead?.templates ?? [],
    servesResources: lead?.servesResources ?? false,
    instructions: lead?.instructions,
    era: lead?.era,
    handshake: lead?.handshake,
    ttlMs: ttls.length > 0 ? Math.min(...ttls) : undefined,
    warnings: answered.flatMap(({ instance, listing }) => listing.warnings.map((text) => `${instance.id}: ${text}`)),
  };
}
