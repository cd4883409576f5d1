/**
 * A Node process that answers requests for the gateway, and ends when idle. Libraries that take much memory run in one.
 * A worker thread would not do, since the allocator keeps much of a thread's memory after it has ended.
 */
import { type ChildProcess, type ForkOptions, fork } from "node:child_process";
import { createRequire } from "node:module";
import { abortable } from "../async.js";
import { messageOf } from "../errors.js";

/** What Node and native libraries need to start. The gateway's other variables may hold secrets. */
const INHERITED = ["PATH", "SystemRoot", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "TMPDIR", "TEMP"];

type ToHelper<Request> = { id: number; request: Request } | { id: number; cancel: true };
type FromHelper<Reply> = { id: number; reply: Reply } | { id: number; error: string };

interface HelperOptions {
  /** The compiled script, under dist/. It calls `answerRequests`. */
  script: string;
  args?: string[];
  execArgv?: string[];
  idleMs: number;
}

/** One life of a helper: from its launch until it is stopped, goes idle or crashes. Requests and replies are JSON. */
export class HelperProcess<Request, Reply> {
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;
  readonly #waiters = new Map<number, { resolve(reply: Reply): void; reject(error: Error): void }>();
  readonly #idleTimer: NodeJS.Timeout;
  #lastId = 0;
  #ended: Error | undefined;

  constructor({ script, args = [], execArgv = [], idleMs }: HelperOptions) {
    this.#idleTimer = setTimeout(() => this.#waiters.size === 0 && this.stop(), idleMs).unref();
    this.#child = fork(createRequire(import.meta.url).resolve(`#dist/${script}`), args, {
      execArgv,
      env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      // The shared process has no console, so on Windows each of its children would open one.
      windowsHide: true,
    } as ForkOptions);
    this.#child.on("message", (message: FromHelper<Reply>) => {
      const waiter = this.#takeWaiter(message.id);
      if ("error" in message) waiter?.reject(new Error(message.error));
      else waiter?.resolve(message.reply);
    });
    this.#exited = new Promise((resolve) => {
      this.#child.on("error", (error) => resolve(this.#end(error)));
      this.#child.on("exit", (code, signal) => {
        resolve(this.#end(new Error(`its process ended with ${signal ?? `code ${code}`}`)));
      });
    });
  }

  get alive(): boolean {
    return !this.#ended;
  }

  request(request: Request, signal?: AbortSignal): Promise<Reply> {
    if (this.#ended) return Promise.reject(this.#ended);
    const id = ++this.#lastId;
    // The helper holds the gateway's event loop open only while a reply is due.
    this.#child.ref();
    this.#child.channel?.ref();
    this.#send({ id, request });
    const reply = new Promise<Reply>((resolve, reject) => this.#waiters.set(id, { resolve, reject }));
    return abortable(reply, signal, () => {
      if (this.#takeWaiter(id)) this.#send({ id, cancel: true });
      return signal?.reason;
    });
  }

  stop(): Promise<void> {
    this.#end(new Error("its process was stopped"));
    this.#child.ref();
    this.#child.kill("SIGKILL");
    return this.#exited;
  }

  #send(message: ToHelper<Request>): void {
    // A send fails only when the process has gone, and its exit says why.
    this.#child.send(message, () => {});
  }

  #takeWaiter(id: number) {
    const waiter = this.#waiters.get(id);
    if (this.#waiters.delete(id) && this.#waiters.size === 0) {
      this.#child.unref();
      this.#child.channel?.unref();
      this.#idleTimer.refresh();
    }
    return waiter;
  }

  #end(reason: Error): void {
    this.#ended ??= reason;
    clearTimeout(this.#idleTimer);
    for (const waiter of this.#waiters.values()) waiter.reject(reason);
    this.#waiters.clear();
  }
}

/** The helper's side. Only the channel to the gateway keeps the process alive, so it ends when the gateway does. */
export function answerRequests<Request, Reply>(
  answer: (request: Request, isCancelled: () => boolean) => Reply | Promise<Reply>,
): void {
  const open = new Set<number>();
  const send = (message: FromHelper<Reply>) =>
    process.send?.(message, (error: Error | null) => error && process.exit());
  process.on("disconnect", () => process.exit());
  process.on("message", async (message: ToHelper<Request>) => {
    const { id } = message;
    if ("cancel" in message) return open.delete(id);
    open.add(id);
    try {
      send({ id, reply: await answer(message.request, () => !open.has(id)) });
    } catch (error) {
      send({ id, error: messageOf(error) });
    }
    return open.delete(id);
  });
}
