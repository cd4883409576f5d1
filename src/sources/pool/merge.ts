import { accountsAcross } from "../../catalog/accounts.js";
import type { ServerConfig } from "../../config/config.js";
import { type Instance, instancesOf } from "../../config/endpoints.js";
import {
  everyDefinition,
  type InstanceListing,
  type ListedTool,
  type Lister,
  type Listing,
  type Offer,
} from "../../domain/listing.js";
import { newestFirst } from "../../domain/versions.js";
import { inForce } from "./variants.js";

export interface Heard {
  instance: Instance;
  listing: Listing;
}

const sharedThenNewest = (a: Lister, b: Lister) =>
  Number(a.tenant !== undefined) - Number(b.tenant !== undefined) || newestFirst(a.version, b.version);

function byInstance(heard: readonly Heard[], last: Listing | undefined): InstanceListing[] {
  const groups = new Map<string, InstanceListing>();
  const add = (fingerprints: string[], listers: readonly Lister[]) => {
    const group = groups.get(fingerprints.join()) ?? { instances: [], fingerprints };
    group.instances.push(...listers.map(({ key, tenant, version }) => ({ key, tenant, version })));
    groups.set(fingerprints.join(), group);
  };
  const keys = new Set(heard.map(({ instance }) => instance.key));
  // The earlier lists go first, so that of two definitions with one version, the one that was current stays so.
  for (const { instances, fingerprints } of last?.byInstance ?? []) {
    add(
      fingerprints,
      instances.filter(({ key }) => !keys.has(key)),
    );
  }
  for (const { instance, listing } of heard) {
    add(
      everyDefinition(listing).map(({ fingerprint }) => fingerprint),
      [instance],
    );
  }
  for (const { instances } of groups.values())
    instances.sort((a, b) => sharedThenNewest(a, b) || (a.key < b.key ? -1 : 1));
  return [...groups.values()];
}

/**
 * One offer for a pool. An instance that was not heard keeps what it listed last, so health changes no definition.
 * Prompts, resources and instructions are a shared instance's, since every tenant is shown them.
 */
export function mergeListings(server: ServerConfig, heard: readonly Heard[], last: Listing | undefined): Offer {
  const listings = inForce(server, byInstance(heard, last)).sort((a, b) =>
    sharedThenNewest(a.instances[0] as Lister, b.instances[0] as Lister),
  );
  const known = [...(last ? everyDefinition(last) : []), ...heard.flatMap(({ listing }) => everyDefinition(listing))];
  const byFingerprint = new Map(known.map((listed) => [listed.fingerprint, listed]));
  const main = new Map<string, ListedTool>();
  const variants: ListedTool[] = [];
  for (const fingerprint of new Set(listings.flatMap(({ fingerprints }) => fingerprints))) {
    const listed = byFingerprint.get(fingerprint) as ListedTool;
    if (main.has(listed.definition.name)) variants.push(listed);
    else main.set(listed.definition.name, listed);
  }

  const shared = heard.filter(({ instance }) => instance.tenant === undefined);
  const lead = shared.sort((a, b) => sharedThenNewest(a.instance, b.instance))[0]?.listing ?? last;
  const ttls = heard.flatMap(({ listing }) => listing.ttlMs ?? []);
  return {
    tools: [...main.values()].map(({ definition }) => definition),
    variants,
    byInstance: listings,
    byAccount: accountsAcross(
      shared.map(({ listing }) => listing),
      heard.length < instancesOf(server).length ? last : undefined,
      heard.filter((one) => !shared.includes(one)).map(({ listing }) => listing),
    ),
    prompts: lead?.prompts ?? [],
    resources: lead?.resources ?? [],
    templates: lead?.templates ?? [],
    servesResources: lead?.servesResources ?? false,
    instructions: lead?.instructions,
    era: lead?.era,
    ttlMs: ttls.length > 0 ? Math.min(...ttls) : undefined,
    warnings: heard.flatMap(({ instance, listing }) => listing.warnings.map((text) => `${instance.id}: ${text}`)),
  };
}
