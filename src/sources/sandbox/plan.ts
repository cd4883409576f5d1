/** What a sandbox hands to the launcher. */
import { GatewayError, type Symptom } from "../../lib/errors.js";

export type Variables = Record<string, string>;

/** How a server's process is to be started. */
export interface LaunchPlan {
  command: string;
  args: string[];
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** Sent on descriptor 3, where other users can't read it as they can a command line. */
  privateInput?: string;
  /** Files that are hidden by mounting an empty one over them. Replacing such a file undoes the mount. */
  coveredFiles?: string[];
  /** Why the sandbox failed, if an exit before any output shows that it did. */
  explainExit?(status: number | null, stderr: string): { message: string; symptom?: Symptom } | undefined;
  /** Removes what outlasts the process. */
  cleanUp?(): Promise<void>;
}

/** The sandbox can't be made. The message, which follows "could not start:", says why and what to do. */
export const sandboxError = (message: string, symptom: Symptom = "sandbox_failed") =>
  new GatewayError("upstream_unavailable", message, { symptom });
