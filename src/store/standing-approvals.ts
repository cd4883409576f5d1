/** Standing approvals: "always allow this tool", for one caller and one version of the tool. */
import { randomBytes } from "node:crypto";
import type { Requester, StandingApproval, ToolVersion } from "../domain/approval.js";
import type { SafetyClass } from "../domain/safety-class.js";
import type { Database, Tables } from "./database.js";
import { deleteWhere, upsert } from "./queries.js";
import { asKey } from "./text.js";

export interface StandingRow {
  id: string;
  workspace: string;
  tenant: string;
  principal: string;
  /** Empty for none, since nulls are never equal in a unique key. */
  profile: string;
  tool_id: string;
  fingerprint: string;
  safety: string;
  approved_by: string;
  approved_at: number;
}

export const newApprovalId = () => randomBytes(6).toString("hex");

export const requesterColumns = ({ workspace }: Database, { tenant, principal, profile = "" }: Requester) => ({
  workspace,
  tenant,
  principal,
  profile,
});

const keyOf = (db: Database, { tenant, principal, profile = "" }: Requester, toolId: string) => ({
  ...requesterColumns(db, { tenant: asKey(tenant), principal: asKey(principal), profile: asKey(profile) }),
  tool_id: toolId,
});

function fromRow(row: StandingRow): StandingApproval {
  return {
    id: row.id,
    tenant: row.tenant,
    principal: row.principal,
    profile: row.profile || undefined,
    toolId: row.tool_id,
    fingerprint: row.fingerprint,
    safety: row.safety as SafetyClass,
    approvedBy: row.approved_by,
    approvedAt: row.approved_at,
  };
}

export async function insertStanding(
  db: Database,
  tx: Tables,
  { tools, ...requester }: Requester & { tools: readonly ToolVersion[] },
  approver: string,
): Promise<void> {
  for (const { toolId, fingerprint, safety } of tools) {
    const terms = { fingerprint, safety, approved_by: approver, approved_at: Date.now() };
    await upsert(tx, "standing_approvals", keyOf(db, requester, toolId), terms, { id: newApprovalId() });
  }
}

export function createStandingStore(db: Database) {
  const { workspace } = db;
  const rows = () => db.read.selectFrom("standing_approvals").selectAll();
  const revoke = (id: string) =>
    db.write(async (tx) => {
      const own = deleteWhere(tx, "standing_approvals", { workspace, id });
      const row = await own.returningAll().executeTakeFirst();
      return row && fromRow(row);
    });

  return {
    revoke,
    dropLapsed: (id: string) => db.health.bestEffort(revoke(id)),

    /** Best-effort, so that a user's "always" still allows this call. Says whether it was stored. */
    async grant(requester: Requester, tools: readonly ToolVersion[]): Promise<boolean> {
      const insert = (tx: Tables) =>
        insertStanding(db, tx, { ...requester, tools }, requester.principal).then(() => true);
      return (await db.tryWrite(insert)) ?? false;
    },

    async find(requester: Requester, toolId: string): Promise<StandingApproval | undefined> {
      const key = keyOf(db, requester, toolId);
      const row = await rows()
        .where((eb) => eb.and(key))
        .executeTakeFirst();
      return row && fromRow(row);
    },

    async all(): Promise<StandingApproval[]> {
      return (await rows().where("workspace", "=", workspace).orderBy("approved_at").execute()).map(fromRow);
    },
  };
}
