/** The revision log: each write that other processes must hear of adds a row to it. */
import { type InferResult, sql } from "kysely";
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
    | "sign-ins"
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

/** Selects the workspace's counter and the revisions from `from` on, in one statement so that the two agree. */
function logQuery({ read, workspace }: Database, from: number | undefined) {
  return (
    read
      .selectFrom("workspaces")
      .leftJoin("revisions", (join) =>
        join
          .onRef("revisions.workspace", "=", "workspaces.name")
          .on((eb) => eb("revisions.revision", ">=", from ?? eb.ref("workspaces.revision"))),
      )
      .select(["workspaces.revision as head", "revisions.revision", "at", "origin", "topic"])
      // The subject of the revision already seen is left out, since it may be long and this runs several times a second.
      .select(sql<string>`case when revisions.revision > ${from ?? 0} then subject else '' end`.as("subject"))
      .where("workspaces.name", "=", workspace)
      .orderBy("revisions.revision")
      .compile()
  );
}

type RevisionRows = InferResult<ReturnType<typeof logQuery>>;

/** A restored store hands out the same numbers again, so a position in the log is also known by who wrote it, and when. */
function positionAt(log: RevisionRows, revision = log[0]?.head ?? 0) {
  const row = log.find((entry) => entry.revision === revision);
  return { revision, mark: row && `${row.origin} ${row.at}` };
}

export type LogPosition = ReturnType<typeof positionAt>;

const EVERYTHING: Revision[] = [{ topic: "everything", subject: "" }];

/** The rows that follow a position, or nothing if the log no longer leads on from it. */
function rowsAfter(log: RevisionRows, last: LogPosition): RevisionRows | undefined {
  const unseen = log.filter(({ revision }) => revision !== null && revision > last.revision);
  const { mark = last.mark } = positionAt(log, last.revision);
  return mark === last.mark && unseen.length === positionAt(log).revision - last.revision ? unseen : undefined;
}

/** Where the log stands, and what any process has changed since an earlier position. */
export async function revisionsSince(db: Database, last: LogPosition | undefined) {
  const { rows: log } = await db.read.executeQuery(logQuery(db, last?.revision));
  const unseen = last && rowsAfter(log, last);
  const revisions = unseen?.map(({ topic, subject }) => ({ topic: topic as Revision["topic"], subject }));
  return { position: positionAt(log), revisions: revisions ?? EVERYTHING };
}

/** Each call of the returned function gives what other processes have changed since the last, or since now. */
export async function followRevisions(db: Database): Promise<() => Promise<Revision[]>> {
  // The query is kept until the log moves on, since building it at each poll fills an idle process with garbage.
  let kept: { from: number | undefined; query: ReturnType<typeof logQuery> } | undefined;
  async function readLog(from: number | undefined): Promise<RevisionRows> {
    if (!kept || kept.from !== from) kept = { from, query: logQuery(db, from) };
    return (await db.read.executeQuery(kept.query)).rows;
  }

  let seen = positionAt(await readLog(undefined));
  const startedAt = Date.now();
  return async () => {
    const last = seen;
    const log = await readLog(last.revision);
    seen = positionAt(log);
    const unseen = rowsAfter(log, last);
    if (!unseen) return EVERYTHING;
    const distinct = new Map<string, Revision>();
    for (const { at, origin, topic, subject } of unseen) {
      // A store that could not be read at the start later gives its whole log, in which a restart is long done.
      if (topic === "restart" && Number(at) < startedAt) continue;
      if (origin !== db.processId) distinct.set(`${topic}:${subject}`, { topic: topic as Revision["topic"], subject });
    }
    return [...distinct.values()];
  };
}
