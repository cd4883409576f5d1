/** The instances of one server may list different tools, or different definitions of one. */

import { accountReaches } from "../../catalog/accounts.js";
import type { ServerConfig } from "../../config/config.js";
import { instancesOf } from "../../config/endpoints.js";
import {
  everyDefinition,
  type InstanceListing,
  type ListedTool,
  type Lister,
  type Listing,
} from "../../domain/listing.js";
import type { Reach } from "../../domain/tool.js";

/**
 * The listings that count: those of the present instances. That of a registered instance which has left counts until
 * another serves its callers, so that its tools are known to be down rather than unknown.
 */
export function inForce(server: ServerConfig, known: readonly InstanceListing[]): InstanceListing[] {
  const instances = instancesOf(server);
  const keys = new Set(instances.map(({ key }) => key));
  const present = known.flatMap((listing) => listing.instances.filter(({ key }) => keys.has(key)));
  const served = new Set(present.map(({ tenant }) => tenant));
  const deployed = new Set(instances.map(({ tenant }) => tenant));
  const isMissed = ({ tenant }: Lister) =>
    server.origin !== "config" && !served.has(tenant) && (deployed.has(tenant) || !served.has(undefined));
  return known
    .map((listing) => ({
      ...listing,
      instances: listing.instances.filter((one) => keys.has(one.key) || isMissed(one)),
    }))
    .filter((listing) => listing.instances.length > 0);
}

type Reaching = ListedTool & { reach?: Reach };

/** A listing's definitions that are in force, each with whom it is for. A tool's main definition comes first. */
export function definitionsInForce(server: ServerConfig, listing: Listing): Reaching[] {
  const definitions = ofInstances(server, listing);
  if (!listing.byAccount) return definitions;
  const reaches = accountReaches(listing.byAccount);
  return definitions.flatMap((listed) => {
    const accounts = reaches.get(listed.fingerprint);
    return accounts ? { ...listed, reach: { ...(listed.reach ?? { except: [] }), accounts } } : [];
  });
}

function ofInstances(server: ServerConfig, listing: Listing): Reaching[] {
  if (!listing.byInstance) return everyDefinition(listing);
  const listings = inForce(server, listing.byInstance);
  const tenantsOf = new Map<string, Set<string | undefined>>();
  for (const { instances, fingerprints } of listings) {
    const tenants = new Set(instances.map(({ tenant }) => tenant));
    for (const fingerprint of fingerprints) {
      tenantsOf.set(fingerprint, new Set([...(tenantsOf.get(fingerprint) ?? []), ...tenants]));
    }
  }
  const everyone = [...instancesOf(server), ...listings.flatMap(({ instances }) => instances)];
  const deployed = [...new Set(everyone.flatMap(({ tenant }) => tenant ?? []))].sort();
  return everyDefinition(listing).flatMap((listed) => {
    const tenants = tenantsOf.get(listed.fingerprint);
    if (!tenants) return [];
    if (!tenants.has(undefined)) return { ...listed, reach: { only: deployed.filter((one) => tenants.has(one)) } };
    const except = deployed.filter((one) => !tenants.has(one));
    return except.length > 0 ? { ...listed, reach: { except } } : listed;
  });
}
