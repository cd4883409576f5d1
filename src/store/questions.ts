/** Questions that a chat model wrote for each tool. They are keyed by its fingerprint, so a changed tool loses them. */
import type { Tool } from "../domain/tool.js";
import type { Database } from "./database.js";
import { selectWhere, upsert } from "./queries.js";
import { appendRevision } from "./revisions.js";

export interface QuestionTables {
  /** `questions` is a JSON list. */
  questions: { workspace: string; fingerprint: string; model: string; questions: string };
}

export function createQuestionStore(db: Database) {
  const { workspace } = db;
  return {
    async fingerprints() {
      const rows = await selectWhere(db.read, "questions", { workspace }).select("fingerprint").execute();
      return new Set(rows.map((row) => row.fingerprint));
    },

    put: ({ fingerprint, server }: Tool, model: string, questions: readonly string[]) =>
      db.write(async (tx) => {
        await upsert(tx, "questions", { workspace, fingerprint }, { model, questions: JSON.stringify(questions) });
        await appendRevision(db, tx, { topic: "metadata", subject: server });
      }),
  };
}
