import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { messageOf } from "../../lib/errors.js";
import type { NoticeListener } from "../followers.js";
import type { Outage } from "../outage.js";
import { NOTICE_CHANNEL } from "./statements.js";

const BEAT_MS = 250;
/** Silence is counted in beats, so that a stall of this process counts as one and is not blamed on the database. */
const BEATS_TO_DOUBT = 2;
const BEATS_TO_GIVE_UP = 12;

/** No heartbeat could be stored meanwhile, so each lease that held when the database was lost runs once more. */
const REPRIEVE_LEASES = `update toolcaddy.registered_instances set lease_expires_at = $3::bigint + lease_ms
  where workspace = $1 and lease_expires_at > $2 and lease_expires_at < $3::bigint + lease_ms`;

/** A host with several addresses fails with an error that has only a code. */
export const reasonOf = (error: unknown) => messageOf(error) || String((error as NodeJS.ErrnoException).code);

/** A database that refuses writes, or is a standby, can still be read. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof pg.DatabaseError)) throw error;
}

export interface PulseDeps {
  url: string;
  workspace: string;
  outage: Outage;
  /** Ends every other connection, and with them the queries that would wait for ever. */
  cutAll(): void;
  listener(): NoticeListener | undefined;
}

/**
 * Tells a database that is gone from a query that is slow, by asking on a connection of its own until stopped. Notices
 * come on it too, since one that only listened could be dropped without a word.
 */
export async function runHeartbeat(deps: PulseDeps, stop: AbortSignal): Promise<void> {
  const { url, workspace, outage, cutAll, listener } = deps;
  let listeningFor: NoticeListener | undefined;
  let client: pg.Client | undefined;
  let answeredAt = Date.now();

  function hangUp(): void {
    client?.connection.stream.destroy();
    listeningFor?.onListening(false);
    client = listeningFor = undefined;
  }

  /** Gives the listener, if it has just begun to listen. */
  async function ask(): Promise<NoticeListener | undefined> {
    const known = client;
    const own = known ?? new pg.Client({ connectionString: url, application_name: "toolcaddy pulse" });
    client = own;
    if (!known) {
      own.on("notification", ({ payload }) => payload === workspace && listener()?.onNotice());
      await own.on("error", () => {}).connect();
    }
    if (outage.problem) await own.query(REPRIEVE_LEASES, [workspace, answeredAt, Date.now()]).catch(unlessRefused);
    await own.query("select 1");
    const wanted = listener();
    if (!wanted || wanted === listeningFor) return undefined;
    return own.query(`listen ${NOTICE_CHANNEL}`).then(() => wanted, unlessRefused);
  }

  async function beat(): Promise<void> {
    const wasConnected = client !== undefined;
    let beats = 0;
    const timer = setTimeout(() => {
      timer.refresh();
      // Connecting may well take that long.
      if (++beats === BEATS_TO_DOUBT && wasConnected) outage.suspect("it is slow to answer");
      if (beats === BEATS_TO_GIVE_UP) hangUp();
    }, BEAT_MS);
    try {
      const joined = await ask().finally(() => clearTimeout(timer));
      // Connections that were begun during the outage may never be answered.
      if (outage.problem) cutAll();
      answeredAt = Date.now();
      outage.end();
      listeningFor = joined ?? listeningFor;
      joined?.onListening(true);
      joined?.onNotice();
    } catch (error) {
      hangUp();
      if (stop.aborted) return;
      const silent = beats >= BEATS_TO_GIVE_UP;
      // Losing one connection is no outage, if another can be had.
      if (wasConnected && !silent) return beat();
      outage.begin(silent ? `no answer in ${(BEATS_TO_GIVE_UP * BEAT_MS) / 1000} s` : reasonOf(error), answeredAt);
      cutAll();
    }
  }

  stop.addEventListener("abort", hangUp);
  // Waiting first spares a brief command the connection.
  while (await delay(BEAT_MS, true, { signal: stop, ref: false }).catch(() => false)) await beat();
}
