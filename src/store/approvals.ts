import { parseJson, stringifyJson } from "../json/exact.js";
import type { JsonObject } from "../json/values.js";
import type { Approval } from "../policy/confirmation/approval.js";
import type { SafetyClass } from "../policy/safety-class.js";
import type { Database, Tables } from "./database.js";
import { createStandingStore, holderColumns, insertStanding, newApprovalId } from "./standing-approvals.js";

export type ApprovalStore = ReturnType<typeof createApprovalStore>;

export interface ApprovalRow {
  id: string;
  workspace: string;
  /** A fingerprint of the caller, the definition and the exact arguments. */
  call_key: string;
  tool_id: string;
  safety: string;
  principal: string;
  arguments: string;
  tenant: string;
  profile: string;
  /** The versions of the tools that need the approval. */
  tools: string;
  approved_by: string | null;
  denied_by: string | null;
  expires_at: number;
}

function stateOf({ approved_by, denied_by }: Pick<ApprovalRow, "approved_by" | "denied_by">): Approval["state"] {
  if (denied_by !== null) return "denied";
  return approved_by === null ? "pending" : "approved";
}

function fromRow(row: ApprovalRow): Approval {
  return {
    id: row.id,
    toolId: row.tool_id,
    safety: row.safety as SafetyClass,
    principal: row.principal,
    tenant: row.tenant,
    profile: row.profile || undefined,
    arguments: parseJson(row.arguments) as JsonObject,
    tools: JSON.parse(row.tools),
    state: stateOf(row),
    expiresAt: row.expires_at,
  };
}

export function createApprovalStore(db: Database) {
  const { workspace } = db;
  const live = (from: Tables) =>
    from.selectFrom("approvals").where("workspace", "=", workspace).where("expires_at", ">=", Date.now());
  const undecided = (from: Tables) => live(from).where("approved_by", "is", null).where("denied_by", "is", null);
  const remove = (tx: Tables, id: string) =>
    tx
      .deleteFrom("approvals")
      .where((eb) => eb.and({ workspace, id }))
      .where("expires_at", ">=", Date.now());

  return {
    standing: createStandingStore(db),

    async find(callKey: string): Promise<Pick<Approval, "id" | "state"> | undefined> {
      const row = await live(db.read)
        .select(["id", "approved_by", "denied_by"])
        .where("call_key", "=", callKey)
        .executeTakeFirst();
      return row && { id: row.id, state: stateOf(row) };
    },

    /** True for only one of those who try, in any process. */
    spend: (id: string) =>
      db.write(async (tx) => {
        const { numDeletedRows } = await remove(tx, id).where("approved_by", "is not", null).executeTakeFirst();
        return numDeletedRows > 0n;
      }),

    withdraw: (id: string) => db.write((tx) => remove(tx, id).where("denied_by", "is", null).execute()),

    /** Gives the id of the call's request, making one if need be. The caller's oldest make way beyond `most`. */
    request: (call_key: string, request: Omit<Approval, "id" | "state">, most: number) =>
      db.write(async (tx) => {
        const holder = holderColumns(db, request);
        await tx
          .deleteFrom("approvals")
          .where("workspace", "=", workspace)
          .where("expires_at", "<", Date.now())
          .execute();
        const { id } = await tx
          .insertInto("approvals")
          .values({
            id: newApprovalId(),
            ...holder,
            call_key,
            tool_id: request.toolId,
            safety: request.safety,
            arguments: stringifyJson(request.arguments),
            tools: JSON.stringify(request.tools),
            expires_at: request.expiresAt,
          })
          .onConflict((conflict) =>
            conflict.columns(["workspace", "call_key"]).doUpdateSet({ expires_at: request.expiresAt }),
          )
          .returning("id")
          .executeTakeFirstOrThrow();
        const surplus = undecided(tx)
          .select("id")
          .where((eb) => eb.and(holder))
          .where("id", "!=", id)
          .orderBy("expires_at", "desc")
          .limit(most)
          .offset(most - 1);
        await tx.deleteFrom("approvals").where("id", "in", surplus).execute();
        return id;
      }),

    pending: async () => (await undecided(db.read).selectAll().orderBy("expires_at").execute()).map(fromRow),

    /** A later decision replaces an earlier one, until the approval is spent. */
    decide: (id: string, state: "approved" | "denied", by: string, expiresAt: number) =>
      db.write(async (tx) => {
        const verdict =
          state === "approved" ? { approved_by: by, denied_by: null } : { approved_by: null, denied_by: by };
        const row = await tx
          .updateTable("approvals")
          .set({ ...verdict, expires_at: expiresAt })
          .where((eb) => eb.and({ workspace, id }))
          .where("expires_at", ">=", Date.now())
          .returningAll()
          .executeTakeFirst();
        return row && fromRow(row);
      }),

    /** The request is removed, so that nothing is left to spend once the standing approval is revoked. */
    approveAlways: (id: string, by: string) =>
      db.write(async (tx): Promise<Approval | undefined> => {
        const row = await remove(tx, id).returningAll().executeTakeFirst();
        if (!row) return undefined;
        const approval = fromRow(row);
        await insertStanding(db, tx, approval, by);
        return { ...approval, state: "approved" };
      }),
  };
}
