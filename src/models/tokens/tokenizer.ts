import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { GatewayError } from "../../lib/errors.js";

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
    const child = fork(createRequire(import.meta.url).resolve("#dist/models/tokens/tokenizer-main.js"), {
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
