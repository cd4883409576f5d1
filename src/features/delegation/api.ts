import type { Caller } from "../../domain/caller.js";
import type { GatewayError } from "../../lib/errors.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { InvokeOptions } from "../../sources/source.js";

/** A new task, or the handle of one that stopped for an approval. */
export type DelegationRequest = { domain: string } & ({ task: string } | { resume: string });

export interface DelegatedCall {
  name: string;
  /** JSON text, cut if it is long. */
  arguments: string;
  /** `ok`, `tool_error` or an error code. */
  outcome: string;
  callId?: string;
  /** The start of what the sub-agent was told. */
  excerpt: string;
}

export interface Delegation {
  id: string;
  /** The sub-agent's last words. */
  answer: string;
  /** Why it stopped, unless it finished. */
  error?: GatewayError;
  calls: DelegatedCall[];
  steps: number;
  tokens: { input: number; output: number; estimated?: true };
  /** Screening warnings, and the last few images, files and links that its calls gave. */
  blocks: JsonObject[];
}

/** Rejects only if no sub-agent was started. After that, a failure comes with all that was done. */
export type Delegate = (caller: Caller, request: DelegationRequest, options: InvokeOptions) => Promise<Delegation>;
