import { setTimeout as delay } from "node:timers/promises";
import type { Config } from "../../config/config.js";
import type { UsageEvent } from "../../domain/event.js";
import { decayFactor, type ToolUse } from "../../domain/lesson.js";
import type { Embedder } from "../../models/embedder.js";
import type { Learned } from "../../store/learning.js";
import type { Store } from "../../store/store.js";
import { Attribution, isRewording, type ObservedCall } from "./attribution.js";
import { CoUsage } from "./co-usage.js";
import type { LessonIndex } from "./lesson-index.js";
import { TenantLessons } from "./tenant-lessons.js";

/** The counts and weights have faded with age, so they are seldom whole. */
export interface LearnedTool {
  toolId: string;
  successes: number;
  failures: number;
  /** Strongest first. A weight below zero counts against the tool. */
  lessons: { wording: string; weight: number; taughtAt: number }[];
}

/** What was learned, as it stands now: the most used tool first, and its strongest lesson first. */
export function summarise({ lessons, tallies }: Learned, halfLifeDays: number): LearnedTool[] {
  const tools = new Map<string, LearnedTool>();
  for (const { toolId, successes, failures, at } of tallies) {
    const kept = decayFactor(at, halfLifeDays);
    tools.set(toolId, { toolId, successes: kept * successes, failures: kept * failures, lessons: [] });
  }
  for (const { toolId, wording, weight, at } of lessons) {
    const tool = tools.get(toolId) ?? { toolId, successes: 0, failures: 0, lessons: [] };
    tool.lessons.push({ wording, weight: weight * decayFactor(at, halfLifeDays), taughtAt: at });
    tools.set(toolId, tool);
  }
  for (const tool of tools.values()) tool.lessons.sort((a, b) => b.weight - a.weight);
  return [...tools.values()].sort((a, b) => b.successes + b.failures - (a.successes + a.failures));
}

const BATCH_DELAY_MS = 250;
/** A find that another process has just answered takes this long, at most, to reach the store. */
const IN_FLIGHT_MS = 1_000;
const MAX_WAITING = 5_000;

interface LearnerDeps {
  config: Pick<Config, "learning" | "queryRetentionDays">;
  store: Pick<Store, "learning" | "events" | "outage">;
  embedder: Embedder | undefined;
}

/** Learns from finds and calls. Each is only noted as it happens, and the work is done a moment later, in batches. */
export class Learner {
  /** Absent when learning is off. */
  readonly companions: CoUsage | undefined;
  readonly #attribution: Attribution;
  readonly #shelf: TenantLessons;
  readonly #closing = new AbortController();
  #waiting: ObservedCall[] = [];
  #timer: NodeJS.Timeout | undefined;
  #digesting = Promise.resolve();

  constructor(private readonly deps: LearnerDeps) {
    const { config, store, embedder } = deps;
    const { signal } = this.#closing;
    const settings = {
      halfLifeDays: config.learning.halfLifeDays,
      retentionDays: config.queryRetentionDays,
      isDefaultModel: embedder?.isDefaultModel ?? false,
    };
    this.companions = config.learning.enabled ? new CoUsage(store.events) : undefined;
    this.#shelf = new TenantLessons(store.learning, embedder, settings, signal);
    this.#attribution = new Attribution(store.events, (a, b) => isRewording([a, b], embedder, signal));
  }

  observe({ id, at, kind, caller, toolId, outcome, queryId, asked }: UsageEvent): void {
    if (!caller || !this.deps.config.learning.enabled) return;
    if (asked) this.#attribution.noteFind(caller, { id, at, ...asked });
    if (!toolId || (kind !== "call" && kind !== "refusal")) return;
    const before = this.#attribution.noteCall(caller, toolId);
    // Only the tool's own answer says anything about the tool.
    if ((outcome !== "ok" && outcome !== "tool_error") || this.#waiting.length >= MAX_WAITING) return;
    this.#wait({ caller, toolId, at, queryId, succeeded: outcome === "ok", ...before });
  }

  /** Undefined when learning is off, or the store can't be read: search goes on without it. */
  async bookOf(tenant: string): Promise<LessonIndex | undefined> {
    const { config, store } = this.deps;
    if (!config.learning.enabled) return undefined;
    return this.#shelf.ifLoaded(tenant) ?? store.outage.unlessSilent(this.#shelf.open(tenant)).catch(() => undefined);
  }

  /** Gives lessons their missing vectors, loading the model only if there are any. Never rejects. */
  async warm(tenant: string): Promise<void> {
    await this.bookOf(tenant);
    await this.#shelf.embedMissing();
  }

  /** Takes up a change in the store, to one tool or to all. */
  reload(toolId: string | undefined): Promise<void> {
    return this.#shelf.reload(toolId);
  }

  /** Learns now from the calls so far. Never rejects: `status` shows a store that refuses writes. */
  digest(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#digesting = this.#digesting.then(() => this.#learn(this.#waiting.splice(0))).catch(() => {});
    return this.#digesting;
  }

  async list(tenant: string): Promise<LearnedTool[]> {
    await this.digest();
    return summarise(await this.deps.store.learning.load(tenant), this.deps.config.learning.halfLifeDays);
  }

  /** Gives what was forgotten. */
  async forget(tenant: string, toolId?: string): Promise<LearnedTool[]> {
    const known = await this.list(tenant);
    await this.deps.store.learning.forget(tenant, toolId);
    await this.reload(toolId);
    return known.filter((tool) => toolId === undefined || tool.toolId === toolId);
  }

  async close(): Promise<void> {
    await this.digest();
    while (this.#waiting.length > 0) await delay(BATCH_DELAY_MS).then(() => this.digest());
    this.#closing.abort();
    await this.#shelf.idle();
  }

  #wait(call: ObservedCall): void {
    this.#waiting.push(call);
    this.#timer ??= setTimeout(() => this.digest(), BATCH_DELAY_MS);
  }

  async #learn(calls: readonly ObservedCall[]): Promise<void> {
    const { config, store, embedder } = this.deps;
    const uses: ToolUse[] = [];
    for (const call of calls) {
      // A lesson is query text.
      const credits = config.queryRetentionDays > 0 ? await this.#attribution.creditsFor(call) : [];
      const { caller, toolId, succeeded, at } = call;
      if (!credits && Math.abs(Date.now() - at) < IN_FLIGHT_MS) this.#wait(call);
      else uses.push({ tenant: caller.tenant, toolId, succeeded, credits: credits ?? [] });
    }
    if (uses.length === 0) return;
    for (const toolId of await store.learning.learn(uses, config.learning.halfLifeDays)) await this.reload(toolId);
    if (embedder?.state().kind === "ready") void this.#shelf.embedMissing();
  }
}
