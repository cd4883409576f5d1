/** Copies a workspace from SQLite to PostgreSQL. */
import { type Kysely, sql } from "kysely";
import { GatewayError, messageOf } from "../../lib/errors.js";
import type { Tables } from "../database.js";
import { describeLocation, openConnection } from "../open.js";
import { type Reseal, resealRow } from "../sealed.js";
import {
  COPY_MODES,
  dropOthersDefinitions,
  pagesOf,
  type Row,
  tablesThatAre,
  withSnapshot,
  workspacesIn,
} from "./snapshot.js";

interface CopyPlan {
  dataDir: string;
  /** Picks the workspace to copy from those that hold anything, or throws. */
  choose(workspaces: string[], snapshot: Tables): Promise<string>;
  url: string;
  workspace: string;
  reseal: Reseal;
}

export interface Copied {
  from: { store: string; workspace: string };
  to: { store: string; workspace: string };
  /** Rows, by table. */
  tables: Record<string, number>;
  /** Those that stay behind in the file. */
  otherWorkspaces: string[];
}

async function assertEmpty(tx: Tables, { url, workspace }: CopyPlan): Promise<void> {
  for (const table of tablesThatAre("workspace")) {
    const { rows } = await sql`select 1 from ${sql.id(table)} where workspace = ${workspace} limit 1`.execute(tx);
    if (rows.length === 0) continue;
    const place = `Workspace ${JSON.stringify(workspace)} in ${describeLocation({ url })}`;
    throw new GatewayError("conflict", `${place} is in use: it has rows in ${table}. Nothing was copied.`, {
      hint: 'Copy before any node starts: point "database_url" at a new database, or set another "workspace".',
    });
  }
}

async function copyTables(snapshot: Tables, from: string, tx: Tables, plan: CopyPlan): Promise<Copied["tables"]> {
  const untyped = tx as unknown as Kysely<Record<string, Row>>;
  const counts: Copied["tables"] = {};
  for (const table of tablesThatAre("workspace", "shared")) {
    const shared = COPY_MODES[table] === "shared";
    let count = 0;
    for await (const page of pagesOf(snapshot, table, from)) {
      const rows = shared
        ? page
        : await Promise.all(page.map((row) => resealRow(table, row, plan.workspace, plan.reseal)));
      await untyped
        .insertInto(table)
        .values(rows)
        .$if(shared, (insert) => insert.onConflict((conflict) => conflict.doNothing()))
        .execute();
      count += rows.length;
    }
    counts[table] = count;
    // Without statistics, the first nodes would plan their queries for an empty table.
    if (count > 0) await sql`analyze ${sql.id(table)}`.execute(tx);
  }
  return counts;
}

function copyFailure(cause: unknown): GatewayError {
  if (cause instanceof GatewayError) return cause;
  const repeated = cause instanceof Error && "code" in cause && cause.code === "23505";
  return new GatewayError(repeated ? "conflict" : "store_unavailable", `The copy failed: ${messageOf(cause)}.`, {
    hint: repeated
      ? "Nothing was copied. Another workspace in the database has these events or approvals, from an earlier copy."
      : "It is one transaction, so no part is left behind. Check that PostgreSQL is up and has room, and run it again.",
    cause,
  });
}

/** Copies a workspace from a data folder's SQLite file to PostgreSQL, in one transaction. */
export function copyWorkspace(plan: CopyPlan): Promise<Copied> {
  const { url, workspace } = plan;
  const file = describeLocation(plan.dataDir);
  return withSnapshot(file, async (snapshot) => {
    const stored = await workspacesIn(snapshot);
    const from = await plan.choose(stored, snapshot);
    const otherWorkspaces = stored.filter((name) => name !== from);
    await dropOthersDefinitions(snapshot, from);
    const target = await openConnection({ url });
    try {
      const tables = await target.tables.transaction().execute(async (tx) => {
        await target.postgres?.lock(tx, `workspace ${workspace}`);
        await assertEmpty(tx, plan);
        return copyTables(snapshot, from, tx, plan);
      });
      return {
        from: { store: file, workspace: from },
        to: { store: describeLocation({ url }), workspace },
        tables,
        otherWorkspaces,
      };
    } catch (error) {
      throw copyFailure(error);
    } finally {
      await target.tables.destroy();
    }
  });
}
