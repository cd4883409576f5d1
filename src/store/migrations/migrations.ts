/**
 * The store's migrations, in order. A store's version is the number of them that it has had, so a new one goes at the end,
 * and a released one is never edited. Each is SQL that both SQLite and PostgreSQL accept, or a function.
 */
import type { Tables } from "../database.js";
import { createRestrictions } from "./016-restrictions.js";

export const MIGRATIONS: (string[] | ((tx: Tables) => Promise<void>))[] = [
  // 1. The first tables
  [
    `create table workspaces (
    name text primary key, revision bigint not null, query_retention_days bigint, pruned_at bigint)`,
    `create table revisions (
    workspace text not null, revision bigint not null, at bigint not null,
    origin text not null, topic text not null, subject text not null,
    primary key (workspace, revision))`,
    `create table sources (
    workspace text not null, name text not null, origin text not null, kind text not null,
    description text, domain text not null, hint text, tenants text,
    primary key (workspace, name))`,
    `create table instances (
    workspace text not null, source text not null, endpoint text not null,
    version text, tenant text, region text, lease_expires_at bigint, problem text, checked_at bigint not null,
    primary key (workspace, source, endpoint))`,
    `create table listings (
    workspace text not null, endpoint text not null, offer text not null, listed_at bigint not null,
    primary key (workspace, endpoint))`,
    `create table listed_tools (
    workspace text not null, endpoint text not null, position integer not null, fingerprint text not null,
    primary key (workspace, endpoint, position))`,
    "create table definitions (fingerprint text primary key, body text not null)",
    `create table tools (
    workspace text not null, id text not null, source text not null, name text not null,
    fingerprint text not null, version integer not null, metadata text, changed_at bigint not null, removed_at bigint,
    primary key (workspace, id))`,
    "create index tools_by_source on tools (workspace, source)",
    `create table tool_versions (
    workspace text not null, tool_id text not null, version integer not null,
    fingerprint text not null, seen_at bigint not null,
    primary key (workspace, tool_id, version))`,
    `create table questions (
    workspace text not null, fingerprint text not null, model text not null, questions text not null,
    primary key (workspace, fingerprint))`,
    `create table events (
    id text primary key, workspace text not null, at bigint not null, kind text not null,
    principal text, tenant text, surface text, source text, tool_id text,
    outcome text not null, duration_ms double precision, query_id text, detail text, asked text)`,
    "create index events_by_time on events (workspace, at)",
    "create index events_with_text on events (workspace, at) where asked is not null",
    `create table lessons (
    workspace text not null, tenant text not null, tool_id text not null, fingerprint text not null,
    wording text not null, weight double precision not null, at bigint not null, model text, vector bytea,
    primary key (workspace, tenant, tool_id, fingerprint))`,
    "create index lessons_by_time on lessons (workspace, tenant, at)",
    `create table credits (
    workspace text not null, query_id text not null, tool_id text not null,
    kind text not null, fingerprint text not null, at bigint not null,
    primary key (workspace, query_id, tool_id))`,
    `create table tallies (
    workspace text not null, tenant text not null, tool_id text not null,
    successes double precision not null, failures double precision not null, at bigint not null,
    primary key (workspace, tenant, tool_id))`,
    `create table approvals (
    id text primary key, workspace text not null, call_key text not null, tool_id text not null,
    safety text not null, principal text not null, arguments text not null,
    approved_by text, expires_at bigint not null,
    unique (workspace, call_key))`,
    `create table vectors (
    model text not null, fingerprint text not null, vector bytea not null,
    primary key (model, fingerprint))`,
    "create table token_counts (fingerprint text primary key, tokens integer not null)",
    "create table claims (name text primary key, holder text not null, expires_at bigint not null)",
  ],
  // 2. Servers' logs
  [
    `create table server_logs (
    workspace text not null, source text not null, position bigint not null, at bigint not null, line text not null,
    primary key (workspace, source, position))`,
  ],
  // 3. API tokens
  [
    `create table api_tokens (
    workspace text not null, name text not null, id text not null, hash text not null, terms text not null,
    created_by text not null, created_at bigint not null, expires_at bigint, last_used_at bigint,
    primary key (workspace, name), unique (workspace, hash))`,
  ],
  // 4. Standing approvals and quotas
  [
    "alter table approvals add column tenant text not null default 'default'",
    "alter table approvals add column profile text not null default ''",
    "alter table approvals add column tools text not null default '[]'",
    "alter table approvals add column denied_by text",
    `create table standing_approvals (
    id text primary key, workspace text not null, tenant text not null, principal text not null, profile text not null,
    tool_id text not null, fingerprint text not null, safety text not null,
    approved_by text not null, approved_at bigint not null,
    unique (workspace, tenant, principal, profile, tool_id))`,
    `create table quota_counts (
    workspace text not null, subject text not null, resets_at bigint not null, used bigint not null,
    primary key (workspace, subject, resets_at))`,
  ],
  // 5. Verdicts and holds
  [
    `create table verdicts (
    workspace text not null, source text not null, tool_id text not null, fingerprint text not null,
    scanner integer not null, objections text, seen_at bigint not null, trusted_at bigint, released_by text,
    primary key (workspace, source, tool_id, fingerprint))`,
    `create table holds (
    workspace text not null, tool_id text not null, hold text not null,
    primary key (workspace, tool_id))`,
    // What was in use until now is what later changes are compared with. No scanner has seen it, so one will.
    `insert into verdicts (workspace, source, tool_id, fingerprint, scanner, seen_at, trusted_at)
    select workspace, source, id, fingerprint, -1, changed_at, changed_at from tools`,
  ],
  // 6. Logins
  [
    `create table logins (
    workspace text not null, source text not null, account text not null, address text not null, issuer text not null,
    sealed text not null, logged_in_at bigint not null,
    primary key (workspace, source, account))`,
  ],
  // 7. An event's profile
  [`alter table events add column profile text`],
  // 8. Registered servers
  [`alter table sources add column entry text`],
  // 9. Registered tools
  [
    "alter table tools add column registered integer",
    "alter table tools add column external_id text",
    "alter table tool_versions add column metadata text",
    "alter table tool_versions add column author text",
  ],
  // 10. Registered instances
  [
    `create table registered_instances (
    workspace text not null, source text not null, id text not null, entry text not null,
    lease_ms bigint, lease_expires_at bigint,
    primary key (workspace, source, id))`,
    "create index registered_instances_by_lease on registered_instances (workspace, lease_expires_at)",
  ],
  // 11. Inherited versions
  [`alter table tool_versions add column inherited integer`],
  // 12. Handovers
  [
    `create table handovers (
    workspace text not null, kind text not null, id text not null,
    sealed bytea not null, size bigint not null, expires_at bigint not null,
    primary key (workspace, kind, id))`,
  ],
  // 13. Analytics
  [
    `create table roll_ups (
    workspace text not null, period text not null, kind text not null, caller text not null, subject text not null,
    server text not null, events bigint not null, calls bigint not null, errors bigint not null,
    refusals bigint not null, slo_breaches bigint not null, time bigint not null, counts text not null,
    primary key (workspace, period, kind, caller, subject))`,
    // Everyone's rows lie scattered among each caller's. This holds all that ranking them needs, side by side.
    `create index roll_ups_of_everyone on roll_ups
    (workspace, period, kind, caller, subject, server, events, calls, errors, refusals, slo_breaches, time)
    where caller = ''`,
    `create table picks (
    workspace text not null, query_id text not null, tool_id text not null,
    succeeded integer not null, at bigint not null,
    primary key (workspace, query_id, tool_id))`,
    "create index picks_by_time on picks (workspace, at)",
    "alter table events add column counted integer",
    "create index events_uncounted on events (workspace, at) where counted is null",
    // A principal can be too long for an index.
    "create index finds_by_caller on events (workspace, substr(principal, 1, 100), at) where kind = 'find'",
    "create index finds_unanswered on events (workspace, at) where outcome = 'no_match' and asked is not null",
  ],
  // 14. Problem reports
  [
    `create table reports (
    workspace text not null, id text not null, at bigint not null, principal text not null, tenant text not null,
    summary text not null, content text not null, asked text, asked_at bigint not null,
    primary key (workspace, id))`,
  ],
  // 15. The order of approvals
  [
    "alter table approvals add column requested_at bigint not null default 0",
    "alter table approvals add column denial_keys text not null default '[]'",
    "alter table approvals add column preview text",
    // SQLite rewrites a whole row to update it, which for large requests would hold up the start.
    "update approvals set requested_at = expires_at - 900000 where octet_length(arguments) < 1000000",
    "create index approvals_decided on approvals (workspace) where coalesce(denied_by, approved_by) is not null",
  ],
  // 16. Admins' restrictions
  createRestrictions,
  // 17. Config paths
  [
    `create table config_paths (
    path text primary key, file text not null, workspace text not null, servers text not null, doubts text not null)`,
  ],
  // 18. The shapes of results
  [
    `create table result_shapes (
    workspace text not null, tenant text not null, tool_id text not null, reader text not null,
    fingerprint text not null, shape text not null, at bigint not null,
    primary key (workspace, tenant, tool_id, reader))`,
  ],
  // 19. Scripts
  [
    `create table paused_scripts (
    workspace text not null, id text not null, owner text not null, expires_at bigint not null, sealed text not null,
    primary key (workspace, id))`,
    "alter table events add column script_id text",
    "create index events_by_script on events (workspace, script_id, at) where script_id is not null",
  ],
  // 20. The chat model's failures
  [
    `create table chat_failures (
    workspace text not null, job text not null, settings text not null, problem text not null,
    failures integer not null, failed_at bigint not null, retry_at bigint not null,
    primary key (workspace, job, settings))`,
  ],
  // 21. Rate limits
  [
    `create table rate_windows (
    workspace text not null, subject text not null, used bigint not null, ends_at bigint not null,
    primary key (workspace, subject))`,
    `create table rate_entries (
    workspace text not null, subject text not null, id text not null, calls integer not null, expires_at bigint not null,
    primary key (workspace, subject, id))`,
    "create index rate_entries_by_expiry on rate_entries (workspace, subject, expires_at)",
  ],
  // 22. Running nodes
  [
    `create table nodes (
    workspace text not null, id text not null, name text not null, version text not null,
    clock_ahead_ms bigint not null, sealed text not null, expires_at bigint not null, primary key (workspace, id))`,
  ],
  // 23. The outbox of notifications
  [
    `create table deliveries (
    workspace text not null, id text not null, target text not null, notification text not null,
    fingerprint text not null, at bigint not null, attempts integer not null, due_at bigint, tried_at bigint,
    problem text,
    primary key (workspace, id))`,
    "create index deliveries_due on deliveries (workspace, due_at) where due_at is not null",
    "create index deliveries_by_target on deliveries (workspace, target, fingerprint)",
  ],
  // 24. Signing in
  [
    `create table sign_in_records (
    workspace text not null, kind text not null, id text not null, owner text not null, grant_id text not null,
    sealed text not null, at bigint not null, expires_at bigint not null, used_at bigint,
    primary key (workspace, kind, id))`,
    "create index sign_in_records_by_owner on sign_in_records (workspace, owner, kind, at)",
    "create index sign_in_records_by_grant on sign_in_records (workspace, grant_id, kind, at)",
  ],
  // 25. The access settings last in force
  ["create table access_settings (workspace text primary key, settings text not null, read_at bigint not null)"],
  // 26. Trace ids, which a call's detail has as its first key
  [
    "alter table events add column trace_id text",
    `update events set trace_id = substr(detail, 14, 32) where detail like '{"trace_id":"%'`,
    "create index events_by_trace on events (workspace, trace_id, at) where trace_id is not null",
  ],
  // 27. The history of approvals
  [
    `create table approval_history (
    workspace text not null, id text not null, at bigint not null, tool_id text not null, safety text not null,
    principal text not null, tenant text not null, profile text not null, tools text not null,
    argument_bytes integer not null, state text not null, decided_by text, decided_at bigint, reason text,
    expires_at bigint not null,
    primary key (workspace, id))`,
    "create index approval_history_by_time on approval_history (workspace, at, id)",
    "create index approval_history_by_state on approval_history (workspace, state, expires_at)",
    `insert into approval_history
    (workspace, id, at, tool_id, safety, principal, tenant, profile, tools, argument_bytes, state, decided_by, expires_at)
    select workspace, id, requested_at, tool_id, safety, principal, tenant, profile, tools, octet_length(arguments),
    case when denied_by is not null then 'denied' when approved_by is not null then 'approved' else 'pending' end,
    coalesce(denied_by, approved_by), expires_at from approvals`,
  ],
  // 28. Events by caller, tool and search, and the names of callers
  [
    "create index events_by_caller on events (workspace, substr(principal, 1, 100), at, id) where principal is not null",
    "create index events_by_tool on events (workspace, substr(tool_id, 1, 100), at, id) where tool_id is not null",
    "create index events_by_search on events (workspace, substr(query_id, 1, 100), at) where query_id is not null",
    `create table caller_names (
    workspace text not null, principal text not null, tenant text not null, name text not null, at bigint not null,
    primary key (workspace, principal, tenant))`,
  ],
  // 29. Archived reports
  ["alter table reports add column archived_at bigint"],
  // 30. All that an event adds to the roll-ups, so that part of an hour can be counted from its events
  ["alter table events add column measures text", "alter table events add column pick_rank integer"],
  // 31. Derived data that spares a start its work
  [
    `create table derived_parts (
    workspace text not null, slot text not null, seal text not null, body bytea not null, at bigint not null,
    primary key (workspace, slot))`,
    "create index derived_parts_by_time on derived_parts (workspace, at)",
  ],
  // 32. Successful calls, which search reads
  ["create index successful_calls on events (workspace, at, id) where kind = 'call' and outcome = 'ok'"],
];
