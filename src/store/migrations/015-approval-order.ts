import { type Kysely, sql } from "kysely";

const STATEMENTS = [
  "alter table approvals add column requested_at bigint not null default 0",
  "alter table approvals add column denial_keys text not null default '[]'",
  "alter table approvals add column preview text",
  // SQLite rewrites a whole row to update it, which for large requests would hold up the start.
  "update approvals set requested_at = expires_at - 900000 where octet_length(arguments) < 1000000",
  "create index approvals_decided on approvals (workspace) where coalesce(denied_by, approved_by) is not null",
];

export async function addApprovalOrder<Tables>(db: Kysely<Tables>): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
}
