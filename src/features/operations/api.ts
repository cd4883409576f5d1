import type { Caller } from "../../domain/caller.js";
import type { ServerStatus } from "../../domain/server.js";
import type { ActivityFilter, CallRecord } from "../../store/activity.js";
import type { LogLine } from "../../store/server-logs.js";

/** What an operator does from day to day. A server that the config lacks is `not_found`. */
export interface Operations {
  /** Launches no server and loads no model. It tries a write to the store, unless it is `passive`. */
  status(options?: { passive?: boolean }): Promise<GatewayStatus>;
  /** Has every running gateway restart the server, and starts it here too, to see whether it comes up. */
  restartServer(name: string): Promise<ServerStatus>;
  /** The latest lines that it printed, oldest first, or only those after a position. */
  serverLog(name: string, range: { limit: number; after?: number }): Promise<LogLine[]>;
  /** The latest calls and refusals of the caller's tenant, newest first. An admin finds any call by its id. */
  activity(caller: Caller, filter: ActivityFilter): Promise<CallRecord[]>;
}

export interface GatewayStatus {
  workspace: string;
  configFile?: string;
  dataDir: string;
  /** The SQLite file's path, or the PostgreSQL database's URL without its password. */
  store: string;
  servers: ServerStatus[];
  toolCount: number;
  search: { model?: string; mode: "hybrid" | "keyword"; embedded: number; total: number; degraded?: string };
  /** Why the store refuses writes, if it does. */
  storeProblem?: string;
  warnings: string[];
}
