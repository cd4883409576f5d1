import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../lib/errors.js";
import { fingerprintText } from "../lib/json/fingerprint.js";
import type { Log } from "../lib/log.js";
import type { TokenCountStore } from "../store/derived.js";
import { isUnreachable, type Outage } from "../store/outage.js";

const IDLE_MS = 2000;
/** Started this often within `STEADY_MS`, as by a trickle of registrations, it stays that long, so few wait for it. */
const STEADY_STARTS = 3;
const STEADY_MS = 60_000;
/** What Node needs to start. The gateway's other variables may hold secrets. */
const INHERITED = ["PATH", "SystemRoot", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

interface Waiter {
  resolve(counts: Map<string, number>): void;
  reject(error: Error): void;
}

/**
 * The o200k tokenizer. It is slow to load and large, so it has a process of its own, which ends when idle.
 * A worker thread would not do: the allocator keeps much of a thread's memory after it has ended.
 */
export class Tokenizer {
  private child: ChildProcess | undefined;
  private exited: Promise<unknown> | undefined;
  private readonly waiters: Waiter[] = [];
  private idleTimer: NodeJS.Timeout | undefined;
  private startedAt: number[] = [];
  private closed = false;

  /** The count of each text, under the same key. */
  count(texts: ReadonlyMap<string, string>): Promise<Map<string, number>> {
    if (this.closed) return Promise.reject(closing());
    clearTimeout(this.idleTimer);
    this.child ??= this.start();
    this.child.ref();
    // A send fails only when the process has gone, and its exit says why.
    this.child.send(texts, () => {});
    return new Promise((resolve, reject) => this.waiters.push({ resolve, reject }));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.stop(closing());
    await this.exited;
  }

  private start(): ChildProcess {
    const now = performance.now();
    this.startedAt = [...this.startedAt.filter((at) => now - at < STEADY_MS), now];
    const idleMs = this.startedAt.length < STEADY_STARTS ? IDLE_MS : STEADY_MS;
    const child = fork(createRequire(import.meta.url).resolve("#dist/models/tokenizer-main.js"), {
      execArgv: [],
      env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
    });
    // It holds the gateway's event loop open only while a reply is due.
    child.channel?.unref();
    child.on("message", (counts: Map<string, number>) => {
      if (child !== this.child) return;
      this.waiters.shift()?.resolve(counts);
      if (this.waiters.length > 0) return;
      child.unref();
      this.idleTimer = setTimeout(() => this.stop(), idleMs).unref();
    });
    this.exited = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("exit", (code, signal) => resolve(`its process ended with ${signal ?? `code ${code}`}`));
    }).then((cause) => {
      if (child !== this.child) return;
      this.stop(new GatewayError("internal", `The tokenizer failed: ${cause}.`, { hint: "Try again." }));
    });
    return child;
  }

  private stop(reason?: Error): void {
    clearTimeout(this.idleTimer);
    this.child?.ref();
    this.child?.kill("SIGKILL");
    this.child = undefined;
    if (reason) for (const waiter of this.waiters.splice(0)) waiter.reject(reason);
  }
}

function closing(): GatewayError {
  return new GatewayError("cancelled", "The gateway was closed before the tokens were counted.");
}

/** Real o200k token counts, in the order of the texts. */
export interface TokenCounter {
  count(texts: readonly string[]): Promise<number[]>;
}

const CACHED_COUNTS = 10_000;
/** A sync's texts go a batch at a time, so that a reply's few never wait behind all of them. */
const BATCH_SIZE = 500;

/** Looks in memory, then in the store, and loads the tokenizer only for a text that was never counted. */
export function createTokenCounter(deps: {
  store: TokenCountStore;
  outage?: Pick<Outage, "unlessSilent">;
  log: Log;
}): TokenCounter & { close(): Promise<void> } {
  const { store, log } = deps;
  const cache = new LRUCache<string, number>({ max: CACHED_COUNTS });
  const tokenizer = new Tokenizer();
  let warned = false;

  function carryOn(error: unknown): undefined {
    if (isUnreachable(error)) return;
    if (!warned) log.warn(`Token counts are kept in memory only, since the store failed: ${messageOf(error)}`);
    warned = true;
  }

  const ifAtHand = <T>(work: Promise<T>) => (deps.outage?.unlessSilent(work) ?? work).catch(carryOn);

  async function countBatch(texts: readonly string[]): Promise<number[]> {
    const counts = new Map<string, number>();
    const missing = new Map<string, string>();
    const keys = texts.map((text) => {
      const key = fingerprintText(text);
      const cached = cache.get(key);
      if (cached === undefined) missing.set(key, text);
      else counts.set(key, cached);
      return key;
    });
    const learn = (found: Iterable<[string, number]> = []) => {
      for (const [key, count] of found) {
        counts.set(key, count);
        cache.set(key, count);
        missing.delete(key);
      }
    };

    if (missing.size > 0) learn(await ifAtHand(store.get([...missing.keys()])));
    if (missing.size > 0) {
      const fresh = await tokenizer.count(missing);
      learn(fresh);
      await ifAtHand(store.put(fresh));
    }
    return keys.map((key) => counts.get(key) as number);
  }

  return {
    async count(texts) {
      const counts: number[] = [];
      for (let start = 0; start < texts.length; start += BATCH_SIZE) {
        counts.push(...(await countBatch(texts.slice(start, start + BATCH_SIZE))));
      }
      return counts;
    },
    close: () => tokenizer.close(),
  };
}
