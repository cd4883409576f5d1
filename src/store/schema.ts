import type { AnalyticsTables } from "./analytics/tables.js";
import type { ApiTokenTables } from "./api-tokens.js";
import type { ApprovalRow } from "./approvals.js";
import type { ConfigPathTables } from "./config-paths.js";
import type { CredentialTables } from "./credentials.js";
import type { HandoverTables } from "./postgres/handovers.js";
import type { AllowanceTables } from "./quotas.js";
import type { RegistrationTables } from "./registrations.js";
import type { RestrictionTables } from "./restrictions.js";
import type { TrustTables } from "./trust.js";

/**
 * The tables as the latest migration leaves them. One schema serves SQLite and PostgreSQL, so times are milliseconds
 * since the epoch, and JSON is text: `jsonb` would reorder keys, and SQLite has no booleans to bind.
 */
export interface Schema
  extends ApiTokenTables,
    AllowanceTables,
    AnalyticsTables,
    TrustTables,
    ConfigPathTables,
    CredentialTables,
    HandoverTables,
    RestrictionTables,
    RegistrationTables {
  migrations: { version: number; applied_at: number };
  workspaces: {
    name: string;
    revision: number;
    /** As last configured, so that any process can hold a workspace to it. */
    query_retention_days: number | null;
    pruned_at: number | null;
  };
  revisions: { workspace: string; revision: number; at: number; origin: string; topic: string; subject: string };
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
  instances: {
    workspace: string;
    source: string;
    /** The key of its listing. */
    endpoint: string;
    version: string | null;
    tenant: string | null;
    region: string | null;
    lease_expires_at: number | null;
    /** Why it could not be reached when last tried. */
    problem: string | null;
    checked_at: number;
  };
  listings: {
    workspace: string;
    endpoint: string;
    /** JSON: all of the offer but its tools. */
    offer: string;
    listed_at: number;
  };
  listed_tools: { workspace: string; endpoint: string; position: number; fingerprint: string };
  definitions: { fingerprint: string; body: string };
  tools: {
    workspace: string;
    id: string;
    source: string;
    name: string;
    /** The definition last seen in any listing, and its place in `tool_versions`. */
    fingerprint: string;
    version: number;
    /** JSON in the shape of `ToolMetadata`. The config's overrides go on top. */
    metadata: string | null;
    changed_at: number;
    removed_at: number | null;
    /** 1 if its definition came through the API. Such rows are their server's listing. */
    registered: number | null;
    external_id: string | null;
  };
  tool_versions: {
    workspace: string;
    tool_id: string;
    version: number;
    fingerprint: string;
    seen_at: number;
    metadata: string | null;
    /** Null for a change that the source made. */
    author: string | null;
    /** 1 if it is from before its server's name was registered afresh. */
    inherited: number | null;
  };
  /** `questions` is a JSON list. */
  questions: { workspace: string; fingerprint: string; model: string; questions: string };
  events: {
    id: string;
    workspace: string;
    at: number;
    kind: string;
    principal: string | null;
    tenant: string | null;
    profile: string | null;
    surface: string | null;
    source: string | null;
    tool_id: string | null;
    outcome: string;
    duration_ms: number | null;
    query_id: string | null;
    /** JSON, whose keys depend on the kind. */
    detail: string | null;
    /** JSON: a find's text, apart from the rest so that it can be erased sooner. */
    asked: string | null;
    /** 1 once it is in the roll-ups. */
    counted: number | null;
  };
  lessons: {
    workspace: string;
    tenant: string;
    tool_id: string;
    /** Of the wording. */
    fingerprint: string;
    wording: string;
    /** As it stood at `at`. */
    weight: number;
    at: number;
    model: string | null;
    vector: Uint8Array | null;
  };
  /** What each find has taught, so that it teaches it once. `fingerprint` is the lesson's. */
  credits: { workspace: string; query_id: string; tool_id: string; kind: string; fingerprint: string; at: number };
  tallies: { workspace: string; tenant: string; tool_id: string; successes: number; failures: number; at: number };
  approvals: ApprovalRow;
  reports: {
    workspace: string;
    id: string;
    at: number;
    principal: string;
    tenant: string;
    summary: string;
    /** JSON. */
    content: string;
    /** JSON: the query of each step of its context, erased when the oldest, made at `asked_at`, would be. */
    asked: string | null;
    asked_at: number;
  };
  server_logs: { workspace: string; source: string; position: number; at: number; line: string };
  vectors: { model: string; fingerprint: string; vector: Uint8Array };
  token_counts: { fingerprint: string; tokens: number };
  claims: { name: string; holder: string; expires_at: number };
}
