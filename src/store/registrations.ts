/** Servers and instances that were registered through the API, and the instances' leases. */

import type { ServerConfig } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import { newEventId } from "../domain/event.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Database, Tables } from "./database.js";
import { insertEvents } from "./events.js";
import { deleteListing } from "./listings.js";
import { deleteWhere, inBatches, selectWhere, updateWhere, upsert } from "./queries.js";
import { markInherited } from "./registry/read.js";
import { putRestrictions, readRestrictions } from "./restrictions.js";
import { appendRevision } from "./revisions.js";

export interface RegisteredSource {
  name: string;
  entry: JsonObject;
}

/** `server` is what the entry was read as. */
async function upsertSource(db: Database, tx: Tables, server: ServerConfig, entry: JsonObject): Promise<void> {
  const row = {
    origin: "api",
    kind: server.endpoint.kind,
    domain: server.domain,
    entry: stringifyJson(entry),
  } as const;
  await upsert(tx, "sources", { workspace: db.workspace, name: server.name }, row);
  await appendRevision(db, tx, { topic: "source", subject: server.name });
}

export function createSourceStore(db: Database) {
  return {
    /** Those named, or all. */
    async registered(names?: readonly string[]): Promise<RegisteredSource[]> {
      const all = selectWhere(db.read, "sources", { workspace: db.workspace })
        .select(["name", "entry"])
        .where("entry", "is not", null)
        .$narrowType<{ entry: string }>()
        .orderBy("name");
      const queries = names ? [...inBatches(names)].map((batch) => all.where("name", "in", batch)) : [all];
      const rows = await Promise.all(queries.map((query) => query.execute()));
      return rows.flat().map(({ name, entry }) => ({ name, entry: parseJson(entry) as JsonObject }));
    },
  };
}

export interface RegistrationTables {
  sources: {
    workspace: string;
    name: string;
    origin: "config" | "api";
    kind: string;
    description: string | null;
    domain: string;
    hint: string | null;
    /** A JSON list. Null means every tenant. */
    tenants: string | null;
    /** JSON, for a registered source: its entry, in the config's form. */
    entry: string | null;
  };
  registered_instances: {
    workspace: string;
    source: string;
    id: string;
    /** JSON: an item of the config's `instances`. */
    entry: string;
    lease_ms: number | null;
    lease_expires_at: number | null;
  };
}

export interface StoredInstance {
  server: string;
  id: string;
  entry: JsonObject;
  lease?: { ms: number; expiresAt: number };
}

/** One server's rows, within a transaction. */
export interface RegistrationRows {
  entry: JsonObject | undefined;
  /** Those whose lease has not ended. */
  instances: StoredInstance[];
  putServer(server: ServerConfig, entry: JsonObject): Promise<void>;
  /** Its tools go too, or whoever next takes the name would get them. Their history and quarantines stay. */
  removeServer(listingKey: string | undefined): Promise<void>;
  putInstance(instance: Omit<StoredInstance, "server">): Promise<void>;
  removeInstance(id: string): Promise<void>;
  /** What an admin has restricted of an instance, or with no id, of the server. It outlasts both. */
  restrictions(instance?: string): Promise<JsonObject>;
  putRestrictions(terms: JsonObject, instance?: string): Promise<void>;
  /** Adds to the audit log, and tells other processes. */
  changed(caller: Caller | undefined, outcome: string, detail?: JsonObject): Promise<void>;
}

/** Longer than a commit takes, plus the difference between two nodes' clocks. */
const LATE_MS = 2_000;
/** Longer than a running node takes to find that the database is back, and to extend the leases that it cost. */
const LEASE_EXTENSION_MS = 5_000;

type Row = RegistrationTables["registered_instances"];

const fromRow = ({ source, id, entry, lease_ms, lease_expires_at }: Row): StoredInstance => ({
  server: source,
  id,
  entry: parseJson(entry) as JsonObject,
  lease: lease_ms === null ? undefined : { ms: Number(lease_ms), expiresAt: Number(lease_expires_at) },
});

export function createRegistrationStore(db: Database) {
  const { workspace } = db;
  const openedAt = Date.now();
  const live = (tables: Tables) =>
    selectWhere(tables, "registered_instances", { workspace })
      .selectAll()
      .where((eb) => eb.or([eb("lease_expires_at", "is", null), eb("lease_expires_at", ">", Date.now())]))
      .orderBy("id");

  async function changed(
    tx: Tables,
    source: string,
    ...[caller, outcome, detail]: Parameters<RegistrationRows["changed"]>
  ) {
    await insertEvents(db, tx, [{ id: newEventId(), at: Date.now(), kind: "change", caller, source, outcome, detail }]);
    await appendRevision(db, tx, { topic: "source", subject: source });
  }

  async function dropLapsed(tx: Tables, source: string): Promise<void> {
    // A node that has just started can't tell whether an earlier lease ended in an outage. Those that saw one can.
    const isNew = db.postgres !== undefined && Date.now() - openedAt < LEASE_EXTENSION_MS;
    const dropped = await deleteWhere(tx, "registered_instances", { workspace, source })
      .where("lease_expires_at", "<=", Date.now())
      .$if(isNew, (ended) => ended.where("lease_expires_at", ">", openedAt))
      .returning("id")
      .execute();
    for (const { id } of dropped) await changed(tx, source, undefined, "lease_expired", { instance: id });
  }

  async function serverRows(tx: Tables, source: string): Promise<RegistrationRows> {
    const own = deleteWhere(tx, "registered_instances", { workspace, source });
    const row = await selectWhere(tx, "sources", { workspace, name: source }).select("entry").executeTakeFirst();
    const target = (id = "") => ({ source, kind: id ? ("instance" as const) : ("server" as const), id });
    return {
      entry: row?.entry ? (parseJson(row.entry) as JsonObject) : undefined,
      instances: (await live(tx).where("source", "=", source).execute()).map(fromRow),
      async putServer(server, entry) {
        if (!row?.entry) await markInherited(db, tx, [source]);
        await upsertSource(db, tx, server, entry);
      },
      async removeServer(endpoint = "") {
        await own.execute();
        await deleteListing(db, tx, endpoint);
        await updateWhere(tx, "tools", { workspace, source }, { removed_at: Date.now() })
          .where("registered", "is not", null)
          .where("removed_at", "is", null)
          .execute();
        await deleteWhere(tx, "sources", { workspace, name: source }).execute();
      },
      async putInstance({ id, entry, lease }) {
        const values = {
          entry: stringifyJson(entry),
          lease_ms: lease?.ms ?? null,
          lease_expires_at: lease?.expiresAt ?? null,
        };
        await upsert(tx, "registered_instances", { workspace, source, id }, values);
      },
      removeInstance: async (id) => void (await own.where("id", "=", id).execute()),
      restrictions: async (id) => (await readRestrictions(db, tx, [target(id)]))[0] ?? {},
      putRestrictions: (terms, id) => putRestrictions(db, tx, [{ ...target(id), terms }]),
      changed: (...change) => changed(tx, source, ...change),
    };
  }

  return {
    /** Of the servers named, or of all. One whose lease has ended is left out, even if its row is still there. */
    async instances(servers?: readonly string[]): Promise<StoredInstance[]> {
      const all = live(db.read);
      const queries = servers ? [...inBatches(servers)].map((batch) => all.where("source", "in", batch)) : [all];
      return (await Promise.all(queries.map((query) => query.execute()))).flat().map(fromRow);
    },

    /** One transaction on a server's rows. The work may be run again if the store is busy. */
    edit: <T>(server: string, work: (rows: RegistrationRows) => Promise<T>) =>
      db.write(async (tx) => {
        await dropLapsed(tx, server);
        return work(await serverRows(tx, server));
      }),

    /**
     * Renews a lease, unless it has ended or `authorise` throws. Other processes read a lease only at its end, so they
     * are told only of a `late` renewal, which they may have missed.
     */
    renew: (source: string, id: string, authorise: (instance: StoredInstance) => void) =>
      db.write(async (tx): Promise<{ instance: StoredInstance; late: boolean } | undefined> => {
        const row = await live(tx)
          .where((eb) => eb.and({ source, id }))
          .executeTakeFirst();
        if (!row) return undefined;
        const instance = fromRow(row);
        authorise(instance);
        if (!instance.lease) return { instance, late: false };
        const { ms, expiresAt } = instance.lease;
        const lease = { ms, expiresAt: Date.now() + ms };
        await updateWhere(
          tx,
          "registered_instances",
          { workspace, source, id },
          { lease_expires_at: lease.expiresAt },
        ).execute();
        const late = expiresAt - Date.now() < Math.min(ms / 2, LATE_MS);
        if (late) await appendRevision(db, tx, { topic: "source", subject: source });
        return { instance: { ...instance, lease }, late };
      }),

    /** The rows whose lease has ended. */
    lapsed: () =>
      selectWhere(db.read, "registered_instances", { workspace })
        .select(["source as server", "id", "lease_expires_at as endedAt"])
        .where("lease_expires_at", "<=", Date.now())
        .execute(),

    sweep: (servers: readonly string[]) =>
      db.write(async (tx) => {
        for (const server of servers) await dropLapsed(tx, server);
      }),
  };
}
