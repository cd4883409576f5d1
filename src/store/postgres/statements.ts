/** The few statements that only PostgreSQL needs. This file doesn't load the driver. */
import { sql } from "kysely";
import type { Tables } from "../database.js";

/** Milliseconds since the epoch by the database's clock, which is the one that all nodes agree on. */
export const DATABASE_NOW = sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`;

/** Held until the transaction ends. */
export async function lock(tx: Tables, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtextextended(${`toolcaddy ${name}`}, 0))`.execute(tx);
}

/** A notice here with a workspace's name makes its nodes look at the store at once. */
export const NOTICE_CHANNEL = "toolcaddy";

/** It is sent when the transaction commits, and only once however often that asks. */
export async function notify(tx: Tables, workspace: string): Promise<void> {
  await sql`select pg_notify(${NOTICE_CHANNEL}, ${workspace})`.execute(tx);
}
