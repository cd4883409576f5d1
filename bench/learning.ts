import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomLcg } from "d3-random";
import { type Caller, ownerCaller } from "../src/domain/caller.js";
import { newEventId, type UsageEvent } from "../src/domain/event.js";
import type { ToolUse } from "../src/domain/lesson.js";
import {
  buildEvaluationTools,
  type EvaluationTools,
  type JudgedQuery,
  searchableTools,
} from "../src/features/evaluation/data-set.js";
import { foundAt, hasNeed, type Outcome } from "../src/features/evaluation/metrics.js";
import { silentLog } from "../src/lib/log.js";
import { SearchEngine } from "../src/search/engine.js";
import { createFind } from "../src/search/find.js";
import { Learner } from "../src/search/learning/learner.js";
import type { Feature } from "../src/search/ranking/types.js";
import { MAX_LESSONS } from "../src/store/learning.js";
import { openStore, type Store } from "../src/store/store.js";
import { median, printTable } from "./support/report.js";
import { type Rig, withRig } from "./support/rig.js";
import { loadSet, SETS } from "./support/sets.js";

const SEED = 0.5;
const WRONG_SHARE = 0.2;
/** As `find_tools` gives by default. */
const LIMIT = 8;
/** A small set is split afresh until this many are judged, since one query in it can be worth a point. */
const MIN_JUDGED = 600;
const CONFIG = { learning: { enabled: true, halfLifeDays: 60 }, queryRetentionDays: 30 };

interface School {
  candidates: EvaluationTools;
  engine: SearchEngine;
  learner: Learner;
  store: Store;
  random(): number;
}

/** One caller finds, then calls a tool for each need. A wrong call goes to one of the hits, where it does most harm. */
async function teach({ candidates, engine, learner, random }: School, caller: Caller, queries: JudgedQuery[]) {
  const record = (event: UsageEvent) => learner.observe(event);
  const everything = { tools: [], admits: () => true, knows: () => true, get() {}, deprecationOf() {} };
  const view = () => everything;
  const sync = { waitForListings: async () => {}, pending: () => [], forServer() {} };
  const find = createFind({
    config: { maxToolsPerRequest: LIMIT },
    sync,
    engine,
    view,
    recorder: { record },
    assertStoreFresh() {},
  });
  for (const { query, needs } of queries) {
    const returned = (await find(caller, { query, limit: LIMIT })).hits.map(({ tool }) => tool.id);
    const idsOf = (need: readonly string[]) => need.flatMap((id) => candidates.get(id)?.id ?? []);
    const wrong = returned.filter((id) => !idsOf(needs.flat()).includes(id));
    for (const right of needs.map(idsOf)) {
      const slip = random() < WRONG_SHARE ? wrong[Math.floor(random() * wrong.length)] : undefined;
      const toolId = slip ?? returned.find((id) => right.includes(id)) ?? right[0];
      record({ id: newEventId(), at: Date.now(), kind: "call", caller, toolId, outcome: "ok" });
    }
    await learner.flush();
    await learner.warm(caller.tenant);
  }
}

async function examine({ candidates, engine }: School, caller: Caller, queries: JudgedQuery[]) {
  const judgedIds = new Map([...candidates].map(([id, tool]) => [tool, id]));
  const outcomes: Outcome[] = [];
  for (const { query, needs } of queries) {
    const { hits } = await engine.search(caller, { query, limit: LIMIT, admits: () => true });
    outcomes.push({ needs, ranked: hits.map(({ tool }) => judgedIds.get(tool) ?? tool.id) });
  }
  return outcomes;
}

async function withSchool<T>(
  set: string,
  parts: Omit<Rig, "embedder"> & Partial<Rig>,
  work: (school: School, queries: JudgedQuery[]) => Promise<T>,
): Promise<T> {
  const { tools, queries } = await loadSet(set);
  const folder = await mkdtemp(join(tmpdir(), "toolcaddy-learning-"));
  const store = await openStore(folder, "bench", CONFIG.queryRetentionDays);
  const learner = new Learner({ config: CONFIG, store, embedder: parts.embedder });
  const candidates = buildEvaluationTools(tools);
  const searched = searchableTools(candidates);
  const engine = new SearchEngine({ ...parts, learner, log: silentLog, tools: () => searched });
  try {
    await Promise.all([engine.warm(), parts.embedder?.prepare()]);
    return await work({ candidates, engine, learner, store, random: randomLcg(SEED) }, queries.filter(hasNeed));
  } finally {
    await Promise.all([engine.close(), learner.close()]);
    await store.close();
    await rm(folder, { recursive: true });
  }
}

/** Each half teaches a tenant of its own, which is asked the other half, so every query is judged unseen. */
async function gains(school: School, queries: JudgedQuery[]) {
  const [before, after]: [Outcome[], Outcome[]] = [[], []];
  while (before.length < MIN_JUDGED) {
    const drawn = queries.map((query) => ({ query, lot: school.random() }));
    const shuffled = drawn.sort((a, b) => a.lot - b.lot).map(({ query }) => query);
    const halfOf = (half: number) => shuffled.filter((_, at) => at % 2 === half);
    for (const half of [0, 1]) {
      const caller = { ...ownerCaller("library"), tenant: `tenant ${before.length}` };
      before.push(...(await examine(school, caller, halfOf(1 - half))));
      await teach(school, caller, halfOf(half));
      after.push(...(await examine(school, caller, halfOf(1 - half))));
    }
  }
  const gain = (k: number) => 100 * ((foundAt(k, after) ?? 0) - (foundAt(k, before) ?? 0));
  return {
    queries: queries.length,
    "found@1 before": foundAt(1, before),
    "found@1 after": foundAt(1, after),
    "points at 1": gain(1),
    "points at 5": gain(5),
  };
}

/** With as many lessons as a tenant can hold. The queries' embeddings are cached, so these times leave the model out. */
async function cost({ candidates, engine, learner, store }: School, queries: JudgedQuery[], embedder: Rig["embedder"]) {
  const caller = ownerCaller("library");
  const tools = searchableTools(candidates);
  const uses = Array.from({ length: MAX_LESSONS }, (_, at): ToolUse => {
    const wording = queries[at % queries.length]?.query ?? "";
    const credits = [{ queryId: String(at), wording, kind: "success" } as const];
    return { tenant: caller.tenant, toolId: tools[at % tools.length]?.id ?? "", succeeded: true, credits };
  });
  await store.learning.learn(uses, CONFIG.learning.halfLifeDays);
  await learner.warm(caller.tenant);

  const timed = async (work: () => Promise<unknown>) => {
    const started = performance.now();
    await work();
    return performance.now() - started;
  };
  const [off, on]: [number[], number[]] = [[], []];
  for (const { query } of queries) {
    const search = (...parts: Feature[]) =>
      engine.search(caller, { query, limit: LIMIT, admits: () => true, without: new Set(parts) });
    await search();
    off.push(await timed(() => search("learning")));
    on.push(await timed(() => search()));
  }
  return {
    lessons: (await store.learning.load(caller.tenant)).lessons.length,
    "ms without": median(off),
    "ms with": median(on),
    ratio: median(on) / median(off),
    "ms to load, once": await timed(() => new Learner({ config: CONFIG, store, embedder }).lessons(caller.tenant)),
  };
}

/** What learning from half of a set's queries, with one call in five going astray, does for the other half. */
export function learning(sets: string[]): Promise<void> {
  return withRig(async (rig) => {
    const rows = [];
    for (const set of sets.length > 0 ? sets : Object.keys(SETS)) {
      rows.push({ set, search: "hybrid", ...(await withSchool(set, rig, gains)) });
      rows.push({ set, search: "keyword", ...(await withSchool(set, { ...rig, embedder: undefined }, gains)) });
    }
    printTable("Learning from use", rows);
    const full = await withSchool("toole", rig, (school, queries) => cost(school, queries, rig.embedder));
    printTable("A search's time when learning is full", [full]);
  });
}
