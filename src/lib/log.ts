/** The log and the progress reports that the core writes to, and a surface shows. */
import { redact } from "./redact.js";

/** For messages that are no part of any reply. It must never write to stdout, which may carry MCP. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
}

export const redactingLog = (log: Log, secrets: () => readonly string[] = () => []): Log => ({
  info: (message) => log.info(redact(message, secrets())),
  warn: (message) => log.warn(redact(message, secrets())),
});

export const silentLog: Log = { info() {}, warn() {} };

/** One step of long work. `done` and `total` are bytes for a download, and items otherwise. */
export interface Progress {
  task: "list" | "download" | "embed" | "enrich" | "evaluate";
  label: string;
  done: number;
  total: number;
}

export type ProgressListener = (progress: Progress) => void;
