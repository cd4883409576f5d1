import type { CatalogSettings } from "../config/config.js";
import type { UsageEvent } from "../domain/event.js";
import type { ListedTool } from "../domain/listing.js";
import { type Review, reviewEvents } from "../domain/quarantine-events.js";
import type { ToolHold, ToolVerdict } from "../domain/trust.js";
import { GatewayError } from "../lib/errors.js";
import { reviewDefinitions } from "../policy/scan/review.js";
import type { Database, Tables } from "./database.js";
import { insertEvents } from "./events.js";
import { appendRevision } from "./revisions.js";
import { insertDefinitions, readDefinitions, readFingerprints } from "./tools.js";
import { UnsavedTrust } from "./unsaved-trust.js";
import { deleteHolds, forgetOldVerdicts, readTrust, upsertHold, upsertVerdicts } from "./verdicts.js";

export type { TrustTables } from "./verdicts.js";

export type TrustStore = ReturnType<typeof createTrustStore>;

const listedOf = ({ definition, verdict }: ToolVerdict): ListedTool => ({
  definition,
  fingerprint: verdict.fingerprint,
});

export function createTrustStore(db: Database) {
  const read = async (source: string) => UnsavedTrust.of(db, source).layOver(await readTrust(db, source));

  async function definitions(source: string, fingerprints: readonly string[]) {
    const found = await readDefinitions(db.read, fingerprints);
    for (const [, { judged }] of UnsavedTrust.of(db, source).entries()) {
      for (const { definition, verdict } of judged) found.set(verdict.fingerprint, definition);
    }
    return found;
  }

  /** One transaction, which first stores what earlier ones could not. */
  async function write<T>(source: string, work: (tx: Tables) => Promise<T>): Promise<T> {
    const unsaved = UnsavedTrust.of(db, source);
    let owed: ReturnType<UnsavedTrust["entries"]> = [];
    const outcome = await db.write(async (tx) => {
      owed = unsaved.entries();
      const judged = owed.flatMap(([, entry]) => entry.judged);
      await insertDefinitions(tx, judged.map(listedOf));
      await upsertVerdicts(db, tx, source, judged);
      for (const [id, { hold }] of owed) if (hold) await upsertHold(db, tx, id, hold);
      if (owed.length > 0) await announce(tx, source, []);
      return work(tx);
    });
    unsaved.saved(owed);
    return outcome;
  }

  async function announce(tx: Tables, source: string, events: readonly UsageEvent[]): Promise<void> {
    await insertEvents(db, tx, events);
    await appendRevision(db, tx, { topic: "trust", subject: source });
  }

  async function record(tx: Tables, review: Review): Promise<void> {
    const { source, judged, known } = review;
    const events = reviewEvents(review, await readFingerprints(db, tx, source));
    await upsertVerdicts(db, tx, source, judged);
    for (const each of judged) {
      const trust = known.get(each.toolId);
      if (trust) await forgetOldVerdicts(db, tx, source, each, trust);
    }
    if (events.length > 0) await announce(tx, source, events);
  }

  return {
    /** By tool id. */
    read,
    /** By fingerprint. */
    definitions,

    /**
     * Judges what is new among a source's definitions, then stores the verdicts and runs `alongside`, in one transaction.
     * If that fails, the verdicts still bind this process.
     */
    async review<T>(
      source: string,
      tools: readonly ListedTool[],
      settings: CatalogSettings,
      alongside: (tx: Tables) => Promise<T>,
      before?: readonly ListedTool[],
    ): Promise<T> {
      const known = await read(source);
      // Outside the transaction: scanning thousands of tools would keep every other process from writing.
      const judged = await reviewDefinitions({
        source,
        tools,
        before,
        known,
        settings,
        definitions: (of) => definitions(source, of),
      });
      try {
        return await write(source, async (tx) => {
          await record(tx, { source, tools, mode: settings.screening.hold, known, judged });
          return alongside(tx);
        });
      } catch (error) {
        UnsavedTrust.of(db, source).keep(judged);
        throw error;
      }
    },

    hold: (source: string, toolId: string, hold: ToolHold, event: UsageEvent) =>
      write(source, async (tx) => {
        await upsertHold(db, tx, toolId, hold);
        await announce(tx, source, [event]);
      }),

    /** For a hold that must bind this process although the store refused it. */
    holdInMemory(source: string, toolId: string, hold: ToolHold) {
      UnsavedTrust.of(db, source).keepHold(toolId, hold);
      db.outage.whenOver(() => void write(source, async () => {}).catch(() => {}));
    },

    /** Given the holds that were `reviewed`, by tool id, it rejects with `conflict` if a tool has another by now. */
    release: (
      source: string,
      released: readonly ToolVerdict[],
      lifted: readonly string[],
      events: readonly UsageEvent[],
      reviewed?: ReadonlyMap<string, ToolHold | undefined>,
    ) =>
      write(source, async (tx) => {
        await upsertVerdicts(db, tx, source, released);
        for (const [id, hold] of await deleteHolds(db, tx, lifted)) {
          if (!reviewed || hold === JSON.stringify(reviewed.get(id))) continue;
          throw new GatewayError("conflict", `${id} has been held since it was reviewed, so nothing was released.`, {
            hint: `Review it with "toolcaddy quarantine ${id}".`,
          });
        }
        await announce(tx, source, events);
      }),
  };
}
