import { AsyncLocalStorage } from "node:async_hooks";
import { resolve } from "node:path";
import { resolveDataDir } from "../config/location.js";
import type { openGateway } from "../gateway.js";

/** All that a command takes from outside. */
export interface Surroundings {
  env: Record<string, string | undefined>;
  cwd: string;
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  /** Stops the command. Its reason may name a signal, such as `SIGTERM`; any other reason counts as `SIGINT`. */
  signal?: AbortSignal;
  /** Opens the command's gateway, for a host that gives it parts of its own. */
  openGateway?: typeof openGateway;
  /** Present when the command has the process to itself, and so may tune V8 or exit without closing. */
  ownProcess?: { exitAtNextSignal(): void };
}

export interface Run {
  io: Surroundings;
  exitCode?: number;
  handlesStop?: boolean;
  stopped: Promise<NodeJS.Signals>;
}

export const runs = new AsyncLocalStorage<Run>();
export const currentRun = () => runs.getStore() as Run;
export const io = () => currentRun().io;

export function dataFolder(option: string | undefined): string {
  const given = option ?? io().env.TOOLCADDY_DATA_DIR;
  return resolveDataDir(given && resolve(io().cwd, given));
}
