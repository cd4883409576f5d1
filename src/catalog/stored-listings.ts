/** Fills the catalog from the store, launching no server. */
import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { Listing, ToolRecord } from "../domain/listing.js";
import { forEachInSlices } from "../lib/async.js";
import { reviewDefinitions, reviewSettings, unreviewed } from "../policy/scan/review.js";
import { inBatches } from "../store/queries.js";
import type { RegisteredListings } from "../store/registry/read.js";
import { prepareFacts, restoreFacts } from "./listing-facts.js";
import type { SyncDeps, SyncTarget } from "./sync.js";

/** Definitions that have no verdict from this version of the scanner are scanned before they reach the catalog. */
export async function loadListing(
  { store, catalog, embedder }: SyncDeps,
  target: SyncTarget,
  listing: Listing,
  prefetched?: Promise<Map<string, Map<string, ToolRecord>>>,
): Promise<void> {
  const { name } = target.server;
  async function scannedRecords() {
    // Awaited together, since a read that failed while nothing waited for it would end the process.
    const [fetched] = await Promise.all([prefetched, prepareFacts(listing)]);
    const records = fetched?.get(name) ?? (await store.listings.records(name));
    // The catalog asks again only if these have gone stale.
    prefetched = undefined;
    const unscanned = unreviewed(listing, records);
    if (unscanned.length === 0) return records;
    const settings = reviewSettings(target.server, catalog.settings);
    const reviews = await reviewDefinitions({ store, embedder }, new Map([[name, unscanned]]), settings);
    for (const review of reviews) await store.trust.saveReview(review);
    return store.listings.records(name);
  }
  await catalog.load(name, scannedRecords, { listing, target });
}

/** Takes a few queries for each batch of servers. `readListings` gives a listing, or none, for each in its order. */
async function loadInBatches(
  deps: SyncDeps,
  targets: readonly SyncTarget[],
  readListings: (batch: SyncTarget[]) => Promise<(Listing | undefined)[]>,
): Promise<void> {
  await pLimit(deps.store.readsAtOnce).map(inBatches(targets), async (batch) => {
    const listings = await readListings(batch);
    const firstSeen = new Map<string, Listing>();
    for (const [at, { server }] of batch.entries()) {
      if (listings[at] && !deps.catalog.listing(server.name)) firstSeen.set(server.name, listings[at]);
    }
    const storeFacts = await restoreFacts(deps.store.derivedParts, firstSeen);
    const records = deps.store.listings.recordsOfAll(
      batch.flatMap(({ server }, at) => (listings[at] ? server.name : [])),
    );
    await Promise.all(batch.map((target, at) => listings[at] && loadListing(deps, target, listings[at], records)));
    // A start doesn't wait for the write lock.
    void storeFacts?.();
    await setImmediate();
  });
}

/** For servers that list their own tools. One that has been listed meanwhile keeps that newer listing. */
export function loadSyncedListings(deps: SyncDeps, targets: readonly SyncTarget[]): Promise<void> {
  return loadInBatches(deps, targets, async (batch) => {
    const stored = await deps.store.listings.loadAll(batch.map(({ key }) => key.endpoint));
    return batch.map(({ key }) => (deps.catalog.listing(key.source) ? undefined : stored.get(key.endpoint)));
  });
}

/** For servers whose tools are registered. `justWritten` saves reading back what this process has just stored. */
export async function loadRegisteredListings(
  deps: SyncDeps,
  targets: readonly SyncTarget[],
  justWritten?: RegisteredListings,
): Promise<void> {
  const { store, catalog } = deps;
  const unread: SyncTarget[] = [];
  await forEachInSlices(targets, (target) => {
    const { name } = target.server;
    // A listing that is already in the catalog may be from a later write.
    const written = catalog.listing(name) ? undefined : justWritten?.get(name);
    if (!written) unread.push(target);
    else if (!target.closed) catalog.put(name, written.listing, written.records);
  });
  await loadInBatches(deps, unread, async (batch) => {
    const stored = await store.registry.listings(batch.map(({ server }) => server.name));
    return batch.map(({ server }) => stored.get(server.name));
  });
}
