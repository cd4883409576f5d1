import { randomBytes } from "node:crypto";
import type { Requester, StandingApproval, ToolVersion } from "../domain/approval.js";
import type { SafetyClass } from "../domain/safety-class.js";
import type { Database, Tables } from "./database.js";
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

export const holderColumns = ({ workspace }: Database, { tenant, principal, profile = "" }: Requester) => ({
  workspace,
  tenant,
  principal,
  profile,
});

const keyOf = (db: Database, { tenant, principal, profile = "" }: Requester, toolId: string) => ({
  ...holderColumns(db, { tenant: asKey(tenant), principal: asKey(principal), profile: asKey(profile) }),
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
  { tools, ...holder }: Requester & { tools: readonly ToolVersion[] },
  approver: string,
): Promise<void> {
  for (const { toolId, fingerprint, safety } of tools) {
    const terms = { fingerprint, safety, approved_by: approver, approved_at: Date.now() };
    await tx
      .insertInto("standing_approvals")
      .values({ id: newApprovalId(), ...keyOf(db, holder, toolId), ...terms })
      .onConflict((conflict) =>
        conflict.columns(["workspace", "tenant", "principal", "profile", "tool_id"]).doUpdateSet(terms),
      )
      .execute();
  }
}

export function createStandingStore(db: Database) {
  const { workspace } = db;
  const rows = () => db.read.selectFrom("standing_approvals").selectAll();
  return {
    grant: (holder: Requester, tools: readonly ToolVersion[]) =>
      db.write((tx) => insertStanding(db, tx, { ...holder, tools }, holder.principal)),

    async find(holder: Requester, toolId: string): Promise<StandingApproval | undefined> {
      const key = keyOf(db, holder, toolId);
      const row = await rows()
        .where((eb) => eb.and(key))
        .executeTakeFirst();
      return row && fromRow(row);
    },

    async all(): Promise<StandingApproval[]> {
      return (await rows().where("workspace", "=", workspace).orderBy("approved_at").execute()).map(fromRow);
    },

    revoke: (id: string) =>
      db.write(async (tx) => {
        const row = await tx
          .deleteFrom("standing_approvals")
          .where((eb) => eb.and({ workspace, id }))
          .returningAll()
          .executeTakeFirst();
        return row && fromRow(row);
      }),
  };
}
