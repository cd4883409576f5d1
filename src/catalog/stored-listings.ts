import { setImmediate } from "node:timers/promises";
import type { ServerConfig } from "../config/config.js";
import type { Listing } from "../domain/listing.js";
import { forEachInSlices } from "../lib/async.js";
import { inBatches } from "../store/database.js";
import type { RegisteredListings } from "../store/registry/read.js";
import type { Store } from "../store/store.js";
import type { Catalog } from "./catalog.js";
import type { ServerSync } from "./server-sync.js";

/** Fills the catalog with these servers' listings, which `readListings` gives by name, in a few queries a batch. */
export async function restockInBatches(
  { store, catalog }: { store: Pick<Store, "listings">; catalog: Catalog },
  servers: readonly ServerConfig[],
  readListings: (batch: ServerConfig[]) => Promise<ReadonlyMap<string, Listing | undefined>>,
): Promise<void> {
  for (const batch of inBatches(servers)) {
    const listings = await readListings(batch);
    const listed = batch.filter(({ name }) => listings.get(name));
    const records = store.listings.recordsOfAll(listed.map(({ name }) => name));
    const restocks = listed.map((server) => {
      const listing = listings.get(server.name) as Listing;
      let shared: typeof records | undefined = records;
      // A second reading means that the batch's was overtaken.
      const read = async () => {
        const found = (await shared)?.get(server.name);
        shared = undefined;
        return store.listings.screened(server.name, listing, catalog.settings, found);
      };
      return catalog.restock(server.name, read, { server, listing });
    });
    await Promise.all(restocks);
    catalog.postpone();
    await setImmediate();
  }
}

/** What `load` does for each of these new members, without a round trip for each. */
export async function loadStoredListings(
  deps: { store: Pick<Store, "listings" | "instances">; catalog: Catalog },
  members: readonly ServerSync[],
): Promise<void> {
  const { store, catalog } = deps;
  const listers = members.filter(({ server }) => !server.hasRegisteredTools && server.origin !== "library");
  if (listers.length === 0) return;
  const endpoints = new Map(listers.map(({ server, source }) => [server, source.endpointKey]));
  await restockInBatches(deps, [...endpoints.keys()], async (batch) => {
    const endpointOf = (server: ServerConfig) => endpoints.get(server) as string;
    const stored = await store.listings.loadAll(batch.map(endpointOf));
    // One that has been listed meanwhile knows better.
    const unlisted = batch.filter(({ name }) => !catalog.listing(name));
    return new Map(unlisted.map((server) => [server.name, stored.get(endpointOf(server))]));
  });
  const troubled = await store.instances.troubled();
  for (const member of listers) if (troubled.has(member.server.name)) await member.loadHealth();
}

/** Fills the catalog with the registered tools of these servers, in a few queries for each batch of them. */
export async function loadHeldListings(
  deps: { store: Pick<Store, "registry" | "listings">; catalog: Catalog },
  servers: readonly ServerConfig[],
  justMade?: RegisteredListings,
): Promise<void> {
  const { catalog } = deps;
  const unread: ServerConfig[] = [];
  await forEachInSlices(servers, (server) => {
    // A listing that is already there may be from a later write.
    const stock = catalog.listing(server.name) ? undefined : justMade?.get(server.name);
    if (!stock) return void unread.push(server);
    catalog.put(server, stock.listing, stock.records);
    catalog.postpone();
  });
  await restockInBatches(deps, unread, (batch) => deps.store.registry.listings(batch.map(({ name }) => name)));
}
