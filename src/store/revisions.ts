/** The revision log: each write that other processes must hear of adds a row to it. */
import { sql } from "kysely";
import type { Database, Tables } from "./database.js";

export interface RevisionTables {
  workspaces: {
    name: string;
    revision: number;
    /** As last configured, so that any process can hold a workspace to it. */
    query_retention_days: number | null;
    pruned_at: number | null;
  };
  revisions: { workspace: string; revision: number; at: number; origin: string; topic: string; subject: string };
}

export interface Revision {
  topic:
    | "source"
    | "registry"
    | "listing"
    | "metadata"
    | "health"
    | "learning"
    | "restart"
    | "trust"
    | "tokens"
    | "credentials"
    /** The log no longer tells what changed: it was pruned past this process, or the store was restored. */
    | "everything";
  /** The source's name; for `registry`, a JSON list of names; for `learning`, a tool's id, or nothing for every tool. */
  subject: string;
}

/** Call this in the transaction that makes the change. The counter's row lock keeps revisions in commit order. */
export async function appendRevision(db: Database, tx: Tables, { topic, subject }: Revision): Promise<void> {
  const { revision } = await tx
    .insertInto("workspaces")
    .values({ name: db.workspace, revision: 1 })
    .onConflict((conflict) =>
      conflict.column("name").doUpdateSet((eb) => ({ revision: eb("workspaces.revision", "+", 1) })),
    )
    .returning("revision")
    .executeTakeFirstOrThrow();
  await tx
    .insertInto("revisions")
    .values({ workspace: db.workspace, revision, at: Date.now(), origin: db.processId, topic, subject })
    .execute();
  await db.postgres?.notify(tx, db.workspace);
}

/** The counter, beside each revision from one on. It is a single statement, so the two agree. */
function logFrom({ read, workspace }: Database, from: number | undefined) {
  return (
    read
      .selectFrom("workspaces")
      .leftJoin("revisions", (join) =>
        join
          .onRef("revisions.workspace", "=", "workspaces.name")
          .on((eb) => eb("revisions.revision", ">=", from ?? eb.ref("workspaces.revision"))),
      )
      .select(["workspaces.revision as head", "revisions.revision", "at", "origin", "topic"])
      // That of the revision already seen may be long, and this is asked often.
      .select(sql<string>`case when revisions.revision > ${from ?? 0} then subject else '' end`.as("subject"))
      .where("workspaces.name", "=", workspace)
      .orderBy("revisions.revision")
      .execute()
  );
}

type Log = Awaited<ReturnType<typeof logFrom>>;

/** A restored store hands out the same numbers again, so a place in the log is also known by who wrote it, and when. */
function placeAt(log: Log, revision = log[0]?.head ?? 0) {
  const row = log.find((entry) => entry.revision === revision);
  return { revision, mark: row && `${row.origin} ${row.at}` };
}

/** Each call of the returned function gives what other processes have changed since the last, or since now. */
export async function followRevisions(db: Database): Promise<() => Promise<Revision[]>> {
  let seen = placeAt(await logFrom(db, undefined));
  const startedAt = Date.now();
  return async () => {
    const last = seen;
    const log = await logFrom(db, last.revision);
    seen = placeAt(log);
    const news = log.filter(({ revision }) => revision !== null && revision > last.revision);
    const { mark = last.mark } = placeAt(log, last.revision);
    if (mark !== last.mark || news.length !== seen.revision - last.revision) {
      return [{ topic: "everything", subject: "" }];
    }
    const distinct = new Map<string, Revision>();
    for (const { at, origin, topic, subject } of news) {
      // A store that could not be read at the start later gives its whole log, in which a restart is long done.
      if (topic === "restart" && Number(at) < startedAt) continue;
      if (origin !== db.processId) distinct.set(`${topic}:${subject}`, { topic: topic as Revision["topic"], subject });
    }
    return [...distinct.values()];
  };
}
