import { Kysely } from "kysely";
import pg from "pg";
import { messageOf } from "../../lib/errors.js";
import { hasCode } from "../busy.js";
import type { Connection } from "../database.js";
import type { Schema } from "../schema.js";
import { postgresCondition } from "./condition.js";
import { StoreDialect } from "./dialect.js";
import { GuardedPool } from "./guarded-pool.js";
import { lock } from "./lock.js";
import { notify } from "./notices.js";
import { openFailure } from "./open-failure.js";
import { setUp } from "./set-up.js";

/** Times and counts are `bigint` columns, all far below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

/**
 * The tables have a schema of their own, since names such as `events` are often taken. A write must see what was
 * committed while it waited for its turn, which a stricter isolation would hide.
 */
const SESSION = `select set_config('search_path', concat_ws(',', 'toolcaddy', nullif(current_setting('search_path'), '')), false),
  set_config('default_transaction_isolation', 'read committed', false)`;

const CONNECT_MS = 5_000;

/** Set on the pool, the limit would also cut short the wait for a connection that is merely busy. */
class Client extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super({ ...config, connectionTimeoutMillis: CONNECT_MS });
  }
}

/** The URL with TLS and without, if it leaves the choice to the server as libpq's default, `prefer`, does. */
function preferences(given: string): [secure: string, plain: string] | undefined {
  const url = new URL(given);
  const query = url.searchParams;
  // The driver takes any other TLS parameter, such as sslrootcert, as a demand for TLS.
  const demanded = [...query.keys()].some((key) => key.startsWith("ssl"));
  if ((query.get("sslmode") ?? (demanded ? "require" : process.env.PGSSLMODE || "prefer")) !== "prefer")
    return undefined;
  query.set("uselibpqcompat", "true");
  const withMode = (mode: string) => {
    query.set("sslmode", mode);
    return url.href;
  };
  return [withMode("prefer"), withMode("disable")];
}

/** Whether to use TLS is settled by the first connection, so that no later one can be talked out of it. */
export async function openPostgres(url: string): Promise<Connection> {
  const [first, plain] = preferences(url) ?? [url];
  try {
    return await openAt(first).catch((error: unknown) => {
      if (!plain) throw error;
      if (/does not support SSL/.test(messageOf(error))) return openAt(plain);
      // The handshake failed, or pg_hba.conf may admit this client only without TLS.
      if (hasCode(error, /^(28000|ERR_SSL_)/)) return openAt(plain).catch(() => Promise.reject(error));
      throw error;
    });
  } catch (error) {
    throw openFailure(url, error);
  }
}

async function openAt(url: string): Promise<Connection> {
  const onConnect = (client: pg.ClientBase) => client.query(SESSION);
  const pool = new GuardedPool({ connectionString: url, onConnect, Client, types, application_name: "toolcaddy" });
  const tables = new Kysely<Schema>({ dialect: new StoreDialect({ pool }) });
  try {
    await setUp(tables);
  } catch (error) {
    await tables.destroy();
    throw error;
  }
  return {
    tables,
    postgres: {
      url,
      guard: (...terms) => pool.guard(...terms),
      listen: (listener) => pool.listen(listener),
      takeTurn: (tx, workspace) => lock(tx, `workspace ${workspace}`),
      takeRollUpTurn: (tx, workspace) => lock(tx, `roll-ups ${workspace}`),
      notify,
      condition: () => postgresCondition(tables),
    },
  };
}
