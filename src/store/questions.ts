import type { Tool } from "../domain/tool.js";
import type { Database } from "./database.js";
import { appendRevision } from "./revisions.js";

/** Questions are kept by a definition's fingerprint, so a changed tool loses those written for its old self. */
export interface QuestionStore {
  fingerprints(): Promise<Set<string>>;
  put(tool: Tool, model: string, questions: readonly string[]): Promise<void>;
}

export function createQuestionStore(db: Database): QuestionStore {
  const { workspace } = db;
  return {
    async fingerprints() {
      const rows = await db.read
        .selectFrom("questions")
        .select("fingerprint")
        .where("workspace", "=", workspace)
        .execute();
      return new Set(rows.map((row) => row.fingerprint));
    },

    put: ({ fingerprint, server }, model, questions) =>
      db.write(async (tx) => {
        const written = { model, questions: JSON.stringify(questions) };
        await tx
          .insertInto("questions")
          .values({ workspace, fingerprint, ...written })
          .onConflict((conflict) => conflict.columns(["workspace", "fingerprint"]).doUpdateSet(written))
          .execute();
        await appendRevision(db, tx, { topic: "metadata", subject: server });
      }),
  };
}
