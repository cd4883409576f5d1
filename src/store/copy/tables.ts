import type { Schema } from "../schema.js";

/** What a copy does with each table: it takes one workspace's rows, takes what workspaces share, or leaves it. */
export const FATES = {
  sources: "workspace",
  instances: "workspace",
  registered_instances: "workspace",
  listings: "workspace",
  listed_tools: "workspace",
  tools: "workspace",
  tool_versions: "workspace",
  definitions: "shared",
  verdicts: "workspace",
  holds: "workspace",
  restrictions: "workspace",
  questions: "workspace",
  vectors: "shared",
  token_counts: "shared",
  api_tokens: "workspace",
  logins: "workspace",
  approvals: "workspace",
  standing_approvals: "workspace",
  quota_counts: "workspace",
  lessons: "workspace",
  credits: "workspace",
  tallies: "workspace",
  events: "workspace",
  roll_ups: "workspace",
  picks: "workspace",
  server_logs: "workspace",
  reports: "workspace",
  // The target has its own, or they mean something only to the processes that are running.
  migrations: "left",
  workspaces: "left",
  config_paths: "left",
  revisions: "left",
  claims: "left",
  handovers: "left",
} as const satisfies Record<keyof Schema, "workspace" | "shared" | "left">;

export type TableName = keyof typeof FATES;

export const tablesThatAre = (...fates: (typeof FATES)[TableName][]) =>
  (Object.keys(FATES) as TableName[]).filter((table) => fates.includes(FATES[table]));
