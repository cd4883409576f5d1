import { sql } from "kysely";
import { type CatalogSettings, DEFAULT_CATALOG_SETTINGS } from "../config/config.js";
import { toolId } from "../domain/ids.js";
import { allDefinitions, type ListedTool, type Listing, type ListingDiff, type ToolRecord } from "../domain/listing.js";
import type { ToolDefinition } from "../domain/tool.js";
import { findVerdict } from "../domain/trust.js";
import { GatewayError } from "../lib/errors.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import { isOutdated } from "../policy/scan/review.js";
import { type Database, inBatches, type Tables } from "./database.js";
import type { InstanceKey } from "./instances.js";
import { isUnreachable } from "./outage.js";
import { appendRevision } from "./revisions.js";
import { insertDefinitions, readToolRecords, updateTools } from "./tools.js";
import { createTrustStore } from "./trust.js";
import { UnsavedTrust } from "./unsaved-trust.js";
import { readTrustOfAll } from "./verdicts.js";

export interface ListingStore {
  load(instance: InstanceKey): Promise<Listing | undefined>;
  /** By endpoint. */
  loadAll(endpoints: readonly string[]): Promise<Map<string, Listing>>;
  /** By tool id. */
  records(source: string): Promise<Map<string, ToolRecord>>;
  /** By source, then by tool id. */
  recordsOfAll(sources: readonly string[]): Promise<Map<string, Map<string, ToolRecord>>>;
  /**
   * The records for a listing that was loaded, once any definition that this scanner has not seen has its verdict.
   * `justRead` saves reading them.
   */
  screened(
    source: string,
    listing: Listing,
    settings: CatalogSettings,
    justRead?: Map<string, ToolRecord>,
  ): Promise<Map<string, ToolRecord>>;
  /**
   * Stores a listing and its verdicts whole or not at all, and gives what it changed. If the store can't be written,
   * `records` has the verdicts all the same.
   */
  save(instance: InstanceKey, listing: Listing, settings?: CatalogSettings, last?: Listing): Promise<ListingDiff>;
}

/** The store can be read, but not written. */
export const isUnwritable = (error: unknown) =>
  error instanceof GatewayError && error.code === "store_unavailable" && !isUnreachable(error);

export function createListingStore(db: Database): ListingStore {
  const { workspace } = db;
  const trust = createTrustStore(db);

  async function recordsOfAll(sources: readonly string[]) {
    const all = await readToolRecords(db, sources);
    for (const [source, stored] of await readTrustOfAll(db, sources)) {
      const found = all.get(source);
      for (const [id, known] of UnsavedTrust.of(db, source).layOver(stored)) {
        found?.set(id, { changedAt: 0, ...found.get(id), trust: known });
      }
    }
    return all;
  }

  const records = async (source: string) => (await recordsOfAll([source])).get(source) ?? new Map<string, ToolRecord>();

  async function screened(
    source: string,
    listing: Listing,
    settings: CatalogSettings,
    justRead?: Map<string, ToolRecord>,
  ) {
    const found = justRead ?? (await records(source));
    const isUnseen = ({ definition, fingerprint }: ListedTool) =>
      isOutdated(findVerdict(found.get(toolId(source, definition.name))?.trust, fingerprint));
    const unseen = allDefinitions(listing).filter(isUnseen);
    if (unseen.length === 0) return found;
    await trust
      .review(source, unseen, settings, async () => {})
      .catch((error: unknown) => {
        if (!isUnwritable(error)) throw error;
      });
    return records(source);
  }

  async function loadAll(endpoints: readonly string[]): Promise<Map<string, Listing>> {
    const found = new Map<string, Listing>();
    for (const batch of inBatches([...new Set(endpoints)])) {
      // One statement, so that a listing which another process replaces meanwhile is read whole, old or new.
      const rows = await db.read
        .selectFrom("listings")
        .leftJoin("listed_tools", (join) =>
          join
            .onRef("listed_tools.workspace", "=", "listings.workspace")
            .onRef("listed_tools.endpoint", "=", "listings.endpoint"),
        )
        .leftJoin("definitions", "definitions.fingerprint", "listed_tools.fingerprint")
        .select(["listings.endpoint", "listed_at", "definitions.fingerprint", "body"])
        .select(sql<string | null>`case when coalesce(position, 0) = 0 then offer end`.as("offer"))
        .where("listings.workspace", "=", workspace)
        .where("listings.endpoint", "in", batch)
        .orderBy("listings.endpoint")
        .orderBy("position")
        .execute();
      for (const { endpoint, offer, listed_at: listedAt, fingerprint, body } of rows) {
        if (offer) found.set(endpoint, { ...(parseJson(offer) as Listing), tools: [], listedAt });
        if (!fingerprint || !body) continue;
        found.get(endpoint)?.tools.push({ fingerprint, definition: parseJson(body) as ToolDefinition });
      }
    }
    return found;
  }

  /** Says whether anything but the time changed. */
  async function replaceOffer(
    tx: Tables,
    endpoint: string,
    { tools: _, listedAt, ...rest }: Listing,
  ): Promise<boolean> {
    const before = await tx
      .selectFrom("listings")
      .select("offer")
      .where((eb) => eb.and({ workspace, endpoint }))
      .executeTakeFirst();
    const row = { offer: stringifyJson(rest), listed_at: listedAt };
    await tx
      .insertInto("listings")
      .values({ workspace, endpoint, ...row })
      .onConflict((conflict) => conflict.columns(["workspace", "endpoint"]).doUpdateSet(row))
      .execute();
    return before?.offer !== row.offer;
  }

  /** Says whether they changed. */
  async function replaceTools(tx: Tables, endpoint: string, { tools }: Listing): Promise<boolean> {
    const before = await tx
      .selectFrom("listed_tools")
      .select("fingerprint")
      .where((eb) => eb.and({ workspace, endpoint }))
      .orderBy("position")
      .execute();
    if (before.length === tools.length && before.every((row, at) => row.fingerprint === tools[at]?.fingerprint)) {
      return false;
    }
    const known = new Set(before.map((row) => row.fingerprint));
    await insertDefinitions(
      tx,
      tools.filter((tool) => !known.has(tool.fingerprint)),
    );
    await tx
      .deleteFrom("listed_tools")
      .where((eb) => eb.and({ workspace, endpoint }))
      .execute();
    const rows = tools.map(({ fingerprint }, position) => ({ workspace, endpoint, position, fingerprint }));
    for (const batch of inBatches(rows)) await tx.insertInto("listed_tools").values(batch).execute();
    return true;
  }

  return {
    load: async ({ endpoint }) => (await loadAll([endpoint])).get(endpoint),
    loadAll,
    records,
    recordsOfAll,
    screened,
    save: ({ source, endpoint }, listing, settings = DEFAULT_CATALOG_SETTINGS, last = undefined) =>
      trust.review(
        source,
        allDefinitions(listing),
        settings,
        async (tx) => {
          // A later definition is compared with the one that was trusted, which may be a variant.
          await insertDefinitions(tx, listing.variants ?? []);
          const offerChanged = await replaceOffer(tx, endpoint, listing);
          const toolsChanged = await replaceTools(tx, endpoint, listing);
          const diff = await updateTools(db, tx, source, listing);
          // Two sources can share an endpoint, so its listing may be unchanged and still be news for this one.
          if (offerChanged || toolsChanged || Object.values(diff).some((ids) => ids.length > 0)) {
            await appendRevision(db, tx, { topic: "listing", subject: source });
          }
          return diff;
        },
        (last?.byInstance ?? last?.byAccount) && allDefinitions(last),
      ),
  };
}
