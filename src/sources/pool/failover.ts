import { setTimeout as delay } from "node:timers/promises";
import { GatewayError } from "../../lib/errors.js";
import { neverRan, TransportError } from "../failures.js";
import { type CallRules, retryPauseMs } from "../guards/call-guard.js";
import type { PoolMember } from "./member.js";

interface Failover<T> {
  terms: CallRules;
  signal: AbortSignal | undefined;
  /** Throws if there is none. Asked before each attempt, as instances come and go. */
  eligible(): readonly PoolMember[];
  choose(members: readonly PoolMember[]): PoolMember;
  attempt(member: PoolMember): Promise<T>;
}

function mayGoElsewhere(error: unknown, { repeatable, retryable }: CallRules): boolean {
  if (!(error instanceof GatewayError) || error.code === "not_executable") return false;
  if (neverRan(error)) return true;
  return (
    repeatable && (retryable?.(error) ?? (error instanceof TransportError || error.code === "upstream_unavailable"))
  );
}

function naming(error: unknown, { instance }: PoolMember): unknown {
  if (!(error instanceof GatewayError)) return error;
  const { code, message, hint, details, cause } = error;
  return new GatewayError(code, message, { hint, details: { ...details, instance: instance.id }, cause });
}

/**
 * Tries each instance in turn, with no pause, for as long as that can't make a write happen twice. Only when all have
 * failed does it wait, as a retry at a single server would. A call may outlast its timeout once, on a second instance.
 */
export async function withFailover<T>({ terms, signal, eligible, choose, attempt }: Failover<T>): Promise<T> {
  const { timeoutMs, retries, repeatable, retryable } = terms;
  const deadline = performance.now() + timeoutMs * 1.5;
  const tried = new Set<PoolMember>();
  function remaining(): PoolMember[] {
    try {
      return signal?.aborted || performance.now() > deadline ? [] : eligible().filter((one) => !tried.has(one));
    } catch {
      return [];
    }
  }

  let told: { result: T } | { error: unknown } | undefined;
  let worthWaiting = false;
  let rounds = 0;
  for (let untried = eligible(); untried.length > 0; untried = remaining()) {
    const member = choose(untried);
    tried.add(member);
    try {
      const result = await attempt(member);
      if (!(repeatable && retryable?.(result))) return result;
      told = { result };
      worthWaiting = true;
    } catch (error) {
      // That a later attempt was not sent must not hide that an earlier one was.
      if (!told || !neverRan(error) || ("error" in told && neverRan(told.error)))
        told = { error: naming(error, member) };
      if (!mayGoElsewhere(error, terms)) break;
      worthWaiting ||= retryable?.(error) ?? (error instanceof TransportError && error.kind === "transient");
    }
    if (worthWaiting && rounds < retries && remaining().length === 0) {
      await delay(retryPauseMs(rounds++), undefined, { signal }).catch(() => {});
      tried.clear();
      worthWaiting = false;
    }
  }
  if (told && "result" in told) return told.result;
  throw told?.error;
}
