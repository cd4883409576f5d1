import type { ServerConfig } from "../config/config.js";
import { forEachInSlices } from "../lib/async.js";
import type { Stocks } from "../store/registry/held.js";
import type { Store } from "../store/store.js";
import type { Catalog } from "./catalog.js";
import { restockInBatches } from "./stored-listings.js";

/** Fills the catalog with the registered tools of these servers, in a few queries for each batch of them. */
export async function loadHeldListings(
  deps: { store: Pick<Store, "registry" | "listings">; catalog: Catalog },
  servers: readonly ServerConfig[],
  justMade?: Stocks,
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
