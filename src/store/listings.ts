/** What each server last offered, keyed by its endpoint so that a changed command or URL starts afresh. */
import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import type { Listing, ListingDiff, ToolRecord } from "../domain/listing.js";
import type { Review, Trust } from "../domain/trust.js";
import { thenPause } from "../lib/async.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { Database, Tables } from "./database.js";
import type { InstanceKey } from "./instances.js";
import { deleteWhere, forEachBatch, inBatches, selectWhere, upsert } from "./queries.js";
import { readQuestions } from "./questions.js";
import { appendRevision } from "./revisions.js";
import { parseDefinitions, type StoredDefinition } from "./shared-definitions.js";
import {
  type InheritedMetadata,
  insertDefinitions,
  readInheritedRestrictions,
  readToolRecords,
  updateTools,
} from "./tools.js";
import type { TrustStore } from "./trust.js";
import { PendingListing } from "./unsaved.js";

export interface ListingTables {
  /** `offer` is JSON: all of the listing but its tools. */
  listings: { workspace: string; endpoint: string; offer: string; listed_at: number };
  listed_tools: { workspace: string; endpoint: string; position: number; fingerprint: string };
}

/** All that policy has decided about a listing, to be stored with it. */
export interface ListingReview extends Review {
  inherited: InheritedMetadata;
}

const MANY_DEFINITIONS = 2_000;

export async function deleteListing({ workspace }: Database, tx: Tables, endpoint: string): Promise<void> {
  for (const table of ["listed_tools", "listings", "instances"] as const) {
    await deleteWhere(tx, table, { workspace, endpoint }).execute();
  }
}

/** SQLite's commit blocks this thread for as long as the disk takes, so the bulk of a large listing goes first, in parts. */
async function insertDefinitionsAhead(db: Database, { judged }: Review): Promise<void> {
  if (db.postgres || judged.length < MANY_DEFINITIONS) return;
  for (const batch of inBatches(judged)) {
    const tools = batch.map(({ definition, verdict }) => ({ definition, fingerprint: verdict.fingerprint }));
    if (!(await db.tryWrite((tx) => insertDefinitions(tx, tools).then(() => true)))) return;
    await setImmediate();
  }
}

export function createListingStore(db: Database, trust: TrustStore) {
  const { workspace } = db;

  /** By source, then by tool id. */
  async function recordsOfAll(sources: readonly string[]) {
    const all = await thenPause(() => readToolRecords(db, sources));
    for (const [source, known] of await trust.read(sources)) {
      const records = all.get(source);
      const unlisted: [string, Trust][] = [];
      known.forEach((own, id) => {
        const record = records?.get(id);
        if (record) record.trust = own;
        else unlisted.push([id, own]);
      });
      if (unlisted.length === 0) continue;
      // A program's own functions have no rows but their verdicts, so their questions are found by those.
      const fingerprintsOf = ({ verdicts }: Trust) => verdicts.map(({ fingerprint }) => fingerprint);
      const written = await readQuestions(db, [...new Set(unlisted.flatMap(([, own]) => fingerprintsOf(own)))]);
      for (const [id, own] of unlisted) {
        const questions = Object.fromEntries(fingerprintsOf(own).map((one) => [one, written.get(one)]));
        records?.set(id, { changedAt: 0, questions, trust: own });
      }
    }
    return all;
  }

  /** By endpoint. */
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
      const definitions = new Map(batch.map((endpoint) => [endpoint, [] as StoredDefinition[]]));
      for (const { endpoint, fingerprint, body } of rows) {
        if (fingerprint && body) definitions.get(endpoint)?.push({ fingerprint, body });
      }
      for (const { endpoint, offer, listed_at: listedAt } of rows) {
        if (!offer) continue;
        const tools = parseDefinitions(endpoint, definitions.get(endpoint) ?? []);
        found.set(endpoint, { ...(parseJson(offer) as Listing), tools, listedAt });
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
    const before = await selectWhere(tx, "listings", { workspace, endpoint }).select("offer").executeTakeFirst();
    const row = { offer: stringifyJson(rest), listed_at: listedAt };
    await upsert(tx, "listings", { workspace, endpoint }, row);
    return before?.offer !== row.offer;
  }

  /** Says whether they changed. */
  async function replaceTools(tx: Tables, endpoint: string, { tools }: Listing): Promise<boolean> {
    const before = await selectWhere(tx, "listed_tools", { workspace, endpoint })
      .select("fingerprint")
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
    if (before.length > 0) await deleteWhere(tx, "listed_tools", { workspace, endpoint }).execute();
    const rows = tools.map(({ fingerprint }, position) => ({ workspace, endpoint, position, fingerprint }));
    await forEachBatch(rows, (batch) => tx.insertInto("listed_tools").values(batch).execute());
    return true;
  }

  return {
    load: async ({ endpoint }: InstanceKey) => (await loadAll([endpoint])).get(endpoint),
    loadAll,
    /** When each endpoint was last listed. */
    async times(): Promise<Map<string, number>> {
      const rows = await selectWhere(db.read, "listings", { workspace }).select(["endpoint", "listed_at"]).execute();
      return new Map(rows.map(({ endpoint, listed_at }) => [endpoint, listed_at]));
    },
    /** By tool id. */
    records: async (source: string) => (await recordsOfAll([source])).get(source) ?? new Map<string, ToolRecord>(),
    recordsOfAll,
    inheritedRestrictions: (source: string) => readInheritedRestrictions(db, db.read, source),
    pending: () => new PendingListing(db.health),

    /**
     * Stores a listing and its verdicts in one transaction, and gives what changed. On a store that can be read but not
     * written it reports no change, and `records` has the verdicts all the same.
     */
    async replace({ source, endpoint }: InstanceKey, listing: Listing, review: ListingReview): Promise<ListingDiff> {
      await insertDefinitionsAhead(db, review);
      const stored = await trust.saveReview(review, async (tx) => {
        // A later definition is compared with the one that was trusted, which may be a variant.
        await insertDefinitions(tx, listing.variants ?? []);
        const offerChanged = await replaceOffer(tx, endpoint, listing);
        const toolsChanged = await thenPause(() => replaceTools(tx, endpoint, listing));
        const diff = await updateTools(db, tx, source, listing, review.inherited);
        // Two sources can share an endpoint, so its listing may be unchanged and still be news for this one.
        if (offerChanged || toolsChanged || Object.values(diff).some((ids) => ids.length > 0)) {
          await appendRevision(db, tx, { topic: "listing", subject: source });
        }
        return diff;
      });
      return stored ?? { added: [], changed: [], removed: [] };
    },
  };
}
