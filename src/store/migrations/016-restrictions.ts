import { isDeepStrictEqual } from "node:util";
import { type Kysely, sql } from "kysely";

type Terms = Record<string, unknown>;
type Row<Column extends string> = Record<"workspace" | "source" | Column, string>;

/** The keys that restrict, as of this migration. */
const KEYS = {
  tool: "scopes tags sensitivity safety active deprecated_on sunset_on successor rate_limit quota compatible_clients timeout_ms retry inputSchema",
  server:
    "tenants required_scopes tags sensitivity credentials connection client_features max_concurrent_calls max_queued_calls call_timeout_ms retries",
  instance: "tenant compatible_clients weight",
};
type Kind = keyof typeof KEYS;

function termsIn(kind: Kind, json: string | null): Terms {
  const all = JSON.parse(json ?? "{}") as Terms;
  return Object.fromEntries(KEYS[kind].split(" ").flatMap((key) => (key in all ? [[key, all[key]]] : [])));
}

/** What is left of an admin's terms after one more version of a tool. */
function afterVersion(held: Terms, before: Terms, after: Terms, byAdmin: boolean): Terms {
  const kept = Object.entries(after).flatMap(([key, value]) => {
    const own = held[key];
    if (byAdmin && !isDeepStrictEqual(before[key], value)) return [[key, value]];
    if (own === undefined) return [];
    return [[key, Array.isArray(own) && Array.isArray(value) ? own.filter((item) => value.includes(item)) : value]];
  });
  return Object.fromEntries(kept);
}

/**
 * Also finds which of the restrictions now in force an admin set: a tool's from its history, and a server's or an
 * instance's from the audit log. Where those can't tell, it is taken to be an admin's.
 */
export async function createRestrictions<Tables>(db: Kysely<Tables>): Promise<void> {
  await sql`create table restrictions (
    workspace text not null, source text not null, kind text not null, id text not null, terms text not null,
    primary key (workspace, id, source, kind))`.execute(db);
  const select = async <T>(query: string) => (await sql.raw<T>(query).execute(db)).rows;
  const found = new Map<string, Terms>();

  const tokens = await select<{ name: string; id: string; terms: string }>("select name, id, terms from api_tokens");
  const revoked = await select<{ detail: string }>(
    "select detail from events where kind = 'access' and outcome = 'token_revoked'",
  );
  const services = new Set([
    ...tokens.flatMap(({ name, id, terms }) => (JSON.parse(terms).admin ? [] : `token:${name}:${id}`)),
    ...revoked.map(({ detail }) => JSON.parse(detail)).flatMap(({ admin, principal }) => (admin ? [] : principal)),
  ]);
  const isAdmin = (author: string | null) => author !== null && !author.startsWith("sql:") && !services.has(author);

  const versions = await select<Row<"id"> & Record<"metadata" | "author", string | null>>(
    `select t.workspace, t.source, t.id, v.metadata, v.author
    from tools t join tool_versions v on v.workspace = t.workspace and v.tool_id = t.id
    where t.metadata is not null order by t.workspace, t.id, v.version`,
  );
  let before: Terms = {};
  for (const { workspace, source, id, metadata, author } of versions) {
    const key = JSON.stringify([workspace, source, "tool", id]);
    const [held, after] = [found.get(key), termsIn("tool", metadata)];
    found.set(key, afterVersion(held ?? {}, held ? before : {}, after, isAdmin(author)));
    before = after;
  }

  const writes = await select<Row<"outcome"> & Record<"principal" | "detail", string | null>>(
    `select workspace, source, outcome, principal, detail from events where kind = 'change'
    and outcome in ('server_registered', 'server_updated', 'instance_registered', 'instance_updated') order by at, id`,
  );
  const byServicesAlone = new Set<string>();
  for (const { workspace, source, outcome, principal, detail } of writes) {
    const key = JSON.stringify([workspace, source, outcome.split("_")[0], JSON.parse(detail ?? "{}").instance ?? ""]);
    if (isAdmin(principal)) byServicesAlone.delete(key);
    else if (outcome.endsWith("_registered")) byServicesAlone.add(key);
  }
  const entries = await select<Row<"id" | "entry"> & { kind: Kind }>(
    `select workspace, name as source, 'server' as kind, '' as id, entry from sources where entry is not null
    union all select workspace, source, 'instance', id, entry from registered_instances`,
  );
  for (const { workspace, source, kind, id, entry } of entries) {
    const key = JSON.stringify([workspace, source, kind, id]);
    if (!byServicesAlone.has(key)) found.set(key, termsIn(kind, entry));
  }

  for (const [key, terms] of found) {
    if (Object.keys(terms).length === 0) continue;
    await sql`insert into restrictions values (${sql.join([...JSON.parse(key), JSON.stringify(terms)])})`.execute(db);
  }
}
