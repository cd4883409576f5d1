/** The sync flow: list, fingerprint, scan, store, classify, then index and embed. When it runs is in scheduler.ts. */

import type { ServerConfig } from "../config/config.js";
import { type Listing, type ListingDiff, type RawListing, toListingInSlices } from "../domain/listing.js";
import { thenPause } from "../lib/async.js";
import { step } from "../lib/steps.js";
import { inSpan, type Span, type Tracer } from "../lib/tracing.js";
import { reviewListing, reviewSettings } from "../policy/scan/review.js";
import type { InstanceKey } from "../store/instances.js";
import type { ListingReview } from "../store/listings.js";
import type { Store } from "../store/store.js";
import type { PendingListing } from "../store/unsaved.js";
import { prepareFacts } from "./listing-facts.js";
import type { CatalogParts } from "./parts.js";

export type SyncDeps = CatalogParts<"store" | "catalog" | "embedder" | "tracer">;

/** The server that is being synced. */
export interface SyncTarget {
  readonly server: ServerConfig;
  /** What its listing is stored under. */
  readonly key: InstanceKey;
  /** It has been removed or replaced, so a listing that is still under way must not reach the catalog. */
  readonly closed: boolean;
  /** Lets calls to unchanged tools go on while a listing waits for the database. */
  readonly pendingListing: PendingListing;
  /** Two connections may list at once. Their listings are accepted in the order that they came, so that the newer stays. */
  lastAccepted?: Promise<unknown>;
}

export const NO_CHANGES: ListingDiff = { added: [], changed: [], removed: [] };

/** Gives what changed in the store, and whether anything changed in this process's catalog. */
export function syncServer(deps: SyncDeps, target: SyncTarget, list: () => Promise<RawListing>) {
  const span = deps.tracer?.start("sync", undefined, "internal", { "toolcaddy.server": target.server.name });
  return inSpan(span, () => sync(deps, target, list, span));
}

async function sync(deps: SyncDeps, target: SyncTarget, list: () => Promise<RawListing>, span: Span | undefined) {
  const { store, catalog } = deps;
  const { name } = target.server;
  const raw = await step(span, "sync.list", list);
  const fingerprinted = step(span, "sync.fingerprint", () => toListingInSlices(raw));

  async function accept() {
    const listing = await fingerprinted;
    const settings = reviewSettings(target.server, catalog.settings);
    const review = await step(span, "sync.scan", () =>
      reviewListing(deps, name, listing, settings, catalog.listing(name)),
    );
    const diff = await step(span, "sync.store", () => thenPause(() => save(store, target, listing, review)));
    const records = () => thenPause(() => store.listings.records(name));
    const changed = await step(span, "sync.classify", async () => {
      await prepareFacts(listing);
      return catalog.load(name, records, { listing, target });
    });
    return { diff, changed };
  }
  const accepted = Promise.resolve(target.lastAccepted).then(accept);
  target.lastAccepted = accepted.catch(() => {});
  return target.pendingListing.track(await fingerprinted, accepted);
}

/** The last two steps go through the whole catalog, so they run on its change event, once for a burst of syncs. */
export function indexAndEmbed(engine: { index(): unknown; embed(): void }, tracer?: Tracer): void {
  inSpan(tracer?.start("sync"), (span) => {
    step(span, "sync.index", () => engine.index());
    step(span, "sync.embed", () => engine.embed());
  });
}

/** Of a program's own functions only the verdicts are stored, since no other process could call them. */
async function save(
  store: Store,
  { server, key }: SyncTarget,
  listing: Listing,
  review: ListingReview,
): Promise<ListingDiff> {
  if (server.origin !== "library") return store.listings.replace(key, listing, review);
  await store.trust.saveReview(review);
  return NO_CHANGES;
}
