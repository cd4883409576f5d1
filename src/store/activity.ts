import { parseJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Database } from "./database.js";
import type { Schema } from "./schema.js";

export interface ActivityFilter {
  callId?: string;
  server?: string;
  toolId?: string;
  errorsOnly?: boolean;
  limit: number;
}

export interface CallRecord {
  callId: string;
  at: number;
  /** A refusal never reached its server. */
  kind: "call" | "refusal";
  /** `ok`, `tool_error` or an error code. */
  outcome: string;
  server?: string;
  toolId?: string;
  principal?: string;
  profile?: string;
  surface?: string;
  durationMs?: number;
  queryId?: string;
  traceId?: string;
  /** In a pool: the last one that was tried, and those that failed before it. */
  instance?: string;
  failedInstances?: string[];
  message?: string;
  hint?: string;
  /** Redacted, where `audit.arguments` keeps them. Only an admin is given them. */
  arguments?: JsonObject;
  argumentNames?: string[];
}

type Detail = Pick<CallRecord, "message" | "hint" | "arguments" | "instance"> & {
  trace_id?: string;
  argument_names?: string[];
  failed_instances?: string[];
};

function toRecord(row: Schema["events"]): CallRecord {
  const detail = parseJson(row.detail ?? "{}") as Detail;
  return {
    callId: row.id,
    at: row.at,
    kind: row.kind as CallRecord["kind"],
    outcome: row.outcome,
    server: row.source ?? undefined,
    toolId: row.tool_id ?? undefined,
    principal: row.principal ?? undefined,
    profile: row.profile ?? undefined,
    surface: row.surface ?? undefined,
    durationMs: row.duration_ms ?? undefined,
    queryId: row.query_id ?? undefined,
    traceId: detail.trace_id,
    instance: detail.instance,
    failedInstances: detail.failed_instances,
    message: detail.message,
    hint: detail.hint,
    arguments: detail.arguments,
    argumentNames: detail.argument_names,
  };
}

/** Reads the calls and refusals of one tenant or of all, newest first. */
export function createActivityStore(db: Database) {
  return async (
    tenant: string | undefined,
    { callId, server, toolId, errorsOnly, limit }: ActivityFilter,
  ): Promise<CallRecord[]> => {
    const rows = await db.read
      .selectFrom("events")
      .selectAll()
      // A key whose value is undefined sets no condition.
      .where((eb) => eb.and({ workspace: db.workspace, tenant, id: callId, source: server, tool_id: toolId }))
      .where("kind", "in", ["call", "refusal"])
      .$if(errorsOnly === true, (query) => query.where("outcome", "!=", "ok"))
      .orderBy("at", "desc")
      .orderBy("id", "desc")
      .limit(limit)
      .execute();
    return rows.map(toRecord);
  };
}
