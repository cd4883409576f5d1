import { DAY_MS, type Lesson, type Tally, type Use } from "../../domain/lesson.js";
import type { Database } from "../database.js";
import { appendRevision } from "../revisions.js";
import { asKey } from "../text.js";
import { Teaching } from "./teach.js";

export interface StoredLesson extends Lesson {
  /** Present if the model that was asked for made it. */
  vector?: Float32Array;
}

export interface Learned {
  lessons: StoredLesson[];
  tallies: Tally[];
}

export interface LearningStore {
  /** Gives the ids of the tools that it touched. */
  learn(uses: readonly Use[], halfLifeDays: number): Promise<string[]>;
  /** Lessons that have expired are left out, even before they are pruned. */
  load(tenant: string, options?: { toolId?: string; model?: string }): Promise<Learned>;
  /** A vector is kept in its lesson's row, so that it is erased with the wording. */
  putVectors(tenant: string, model: string, lessons: readonly Required<StoredLesson>[]): Promise<void>;
  forget(tenant: string, toolId?: string): Promise<void>;
}

export function createLearningStore(db: Database): LearningStore {
  const { workspace } = db;
  const keyOf = (tenant: string, toolId?: string) => ({
    workspace,
    tenant: asKey(tenant),
    ...(toolId && { tool_id: toolId }),
  });

  return {
    learn: (uses, halfLifeDays) =>
      db.write(async (tx) => {
        const teaching = new Teaching(tx, workspace, halfLifeDays);
        await teaching.learn(uses);
        for (const subject of teaching.changed) await appendRevision(db, tx, { topic: "learning", subject });
        return [...teaching.changed];
      }),

    async load(tenant, { toolId, model } = {}) {
      const key = keyOf(tenant, toolId);
      const rows = await db.read
        .selectFrom("lessons")
        .select(["tool_id as toolId", "fingerprint", "wording", "weight", "at"])
        .$if(model !== undefined, (query) => query.select(["model", "vector"]))
        .where((eb) => eb.and(key))
        .execute();
      const tallies = await db.read
        .selectFrom("tallies")
        .select(["tool_id as toolId", "successes", "failures", "at"])
        .where((eb) => eb.and(key))
        .execute();
      const lessons = rows
        .filter(({ at }) => at > Date.now() - db.retentionDays * DAY_MS)
        .map(({ model: maker, vector, ...lesson }) =>
          vector && maker === model ? { ...lesson, vector: new Float32Array(new Uint8Array(vector).buffer) } : lesson,
        );
      return { lessons, tallies };
    },

    putVectors: (tenant, model, lessons) =>
      db.write(async (tx) => {
        for (const { toolId, fingerprint, vector } of lessons) {
          await tx
            .updateTable("lessons")
            .set({ model, vector: Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength) })
            .where((eb) => eb.and({ ...keyOf(tenant, toolId), fingerprint }))
            .execute();
        }
      }),

    forget: (tenant, toolId) =>
      db.write(async (tx) => {
        for (const table of ["lessons", "tallies"] as const) {
          await tx
            .deleteFrom(table)
            .where((eb) => eb.and(keyOf(tenant, toolId)))
            .execute();
        }
        await appendRevision(db, tx, { topic: "learning", subject: toolId ?? "" });
      }),
  };
}
