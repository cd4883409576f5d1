/**
 * Loading the model takes about as long as loading the gateway, and needs none of it. So a command may launch the
 * default model before it has read its config, and the embedder takes that process over if it is the one configured.
 */

import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import { abortable } from "../../lib/async.js";
import { DEFAULT_EMBEDDINGS, modelSource } from "./model-source.js";
import {
  type EncoderSettings,
  type Lane,
  LOAD_ID,
  MODEL_IDLE_MS,
  type ModelReply,
  type ModelRequest,
  unpackVector,
} from "./protocol.js";

/** What Node and the runtime's libraries need to start. The gateway's other variables may hold secrets. */
const INHERITED = ["PATH", "SystemRoot", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "TMPDIR", "TEMP"];

interface Waiter {
  resolve(vectors: Float32Array[]): void;
  reject(error: Error): void;
}

/** One life of the model process: from launch until it is stopped, goes idle or crashes. */
export class ModelProcess {
  readonly loaded: Promise<unknown>;
  private readonly child: ChildProcess;
  private readonly exited: Promise<void>;
  private readonly waiters = new Map<number, Waiter>();
  private readonly idleTimer = setTimeout(() => this.waiters.size === 0 && this.stop(), MODEL_IDLE_MS).unref();
  private lastId = LOAD_ID;
  private ended: Error | undefined;

  constructor(settings: EncoderSettings) {
    const script = createRequire(import.meta.url).resolve("#dist/models/local/model-main.js");
    this.child = fork(script, [JSON.stringify(settings)], {
      // Little garbage is made there, so a small young generation saves 12 MB at no cost in speed.
      execArgv: ["--max-semi-space-size=1"],
      env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.child.on("message", (reply: ModelReply) => {
      const waiter = this.release(reply.id);
      if ("error" in reply) waiter?.reject(new Error(reply.error));
      else waiter?.resolve(reply.vectors.map(unpackVector));
    });
    this.exited = new Promise((resolve) => {
      this.child.on("error", (error) => resolve(this.end(error)));
      this.child.on("exit", (code, signal) => {
        resolve(this.end(new Error(`its process ended with ${signal ?? `code ${code}`}`)));
      });
    });
    this.loaded = this.replyTo(LOAD_ID);
  }

  get alive(): boolean {
    return !this.ended;
  }

  embed(lane: Lane, texts: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    if (this.ended) return Promise.reject(this.ended);
    const id = ++this.lastId;
    this.send({ kind: lane, id, texts });
    return abortable(this.replyTo(id), signal, () => {
      if (this.release(id)) this.send({ kind: "cancel", id });
      return signal?.reason;
    });
  }

  stop(): Promise<void> {
    this.end(new Error("its process was stopped"));
    this.child.ref();
    this.child.kill("SIGKILL");
    return this.exited;
  }

  private send(request: ModelRequest): void {
    // A send fails only when the process has gone, and its exit says why.
    this.child.send(request, () => {});
  }

  /** The process holds the gateway's event loop open only while a reply is due. */
  private replyTo(id: number): Promise<Float32Array[]> {
    this.child.ref();
    this.child.channel?.ref();
    return new Promise((resolve, reject) => this.waiters.set(id, { resolve, reject }));
  }

  private release(id: number): Waiter | undefined {
    const waiter = this.waiters.get(id);
    if (this.waiters.delete(id) && this.waiters.size === 0) {
      this.child.unref();
      this.child.channel?.unref();
      this.idleTimer.refresh();
    }
    return waiter;
  }

  private end(reason: Error): void {
    this.ended ??= reason;
    clearTimeout(this.idleTimer);
    for (const waiter of this.waiters.values()) waiter.reject(reason);
    this.waiters.clear();
  }
}

let early: { settings: EncoderSettings; model: ModelProcess } | undefined;

/** Does nothing where the default model was never downloaded. */
export function launchModelEarly(cacheDir: string): void {
  const { settings, hubFiles } = modelSource(DEFAULT_EMBEDDINGS, cacheDir);
  if (!hubFiles.every(({ path }) => existsSync(path))) return;
  early = { settings, model: new ModelProcess(settings) };
  // A failure is for whoever takes the process over.
  early.model.loaded.catch(() => {});
}

export function takeEarlyModel(settings: EncoderSettings): ModelProcess | undefined {
  if (!early || !isDeepStrictEqual(early.settings, settings)) return undefined;
  const { model } = early;
  early = undefined;
  return model;
}

/** Ends the process, unless it has been taken over. */
export function stopEarlyModel(): void {
  void early?.model.stop();
  early = undefined;
}
