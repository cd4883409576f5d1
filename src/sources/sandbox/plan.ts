import type { Symptom } from "../../lib/errors.js";
import { Trouble } from "../failures.js";

export type Variables = Record<string, string>;

/** How a server's process is to be started. */
export interface LaunchPlan {
  command: string;
  args: string[];
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** Sent on descriptor 3, where other users can't read it as they can a command line. */
  privateInput?: string;
  /** Files that are covered over. A cover comes off when its file is replaced. */
  coveredFiles?: string[];
  /** Why the sandbox failed, if an exit before any output shows that it did. */
  explainExit?(status: number | null, stderr: string): Trouble | undefined;
  /** Removes what outlasts the process. */
  cleanUp?(): Promise<void>;
}

/** The sandbox can't be made. The message says why, and what to do. */
export class SandboxProblem extends Trouble {
  constructor(message: string, symptom: Symptom = "sandbox_failed") {
    super(message, symptom);
  }
}
