/** Matches a query against groups of tools: the agents, domains and servers that have a description. */
import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { settlesWithin } from "../../lib/async.js";
import { getOrAdd } from "../../lib/collections.js";
import { incrementalFilter } from "../../lib/incremental.js";
import type { Embedder } from "../../models/embedder.js";
import { dot } from "../../models/embedder.js";
import type { VectorStore } from "../../store/derived.js";
import { toTerms } from "../text/terms.js";
import { embedAndStore } from "../vector/tool-vectors.js";
import { type Descriptions, readDescriptions, restoreDescriptions, type ToolGroup } from "./descriptions.js";
import type { Agent, ToolSet } from "./graph.js";

/** A word that more descriptions than this share says nothing about any of them. */
const MAX_GROUPS_PER_TERM = 50;
/** Where a match starts to count, and where it is as good as it gets. */
const COVERAGE = { from: 0.15, to: 0.75 };
const CLOSENESS = { from: 0.15, to: 0.45 };

const inDomain = (name: string) => (tool: Tool) => tool.domain === name;

const scaleWithin = (value: number, { from, to }: typeof COVERAGE) =>
  Math.min(1, Math.max(0, (value - from) / (to - from)));

/** Gateways in one process that have the same tools have the same array. */
const lastRead = new WeakMap<readonly Tool[], Descriptions>();

/** Spares the first `GroupIndex` of a set the reading of its descriptions. */
export async function restoreGroups(...args: Parameters<typeof restoreDescriptions>): Promise<void> {
  const [{ tools }] = args;
  const restored = lastRead.get(tools) ?? (await restoreDescriptions(...args));
  if (restored) lastRead.set(tools, restored);
}

export class GroupIndex {
  readonly #descriptions: Descriptions;
  /** For agents and domains. It passes from one index to the next. */
  readonly #members: Map<ToolGroup, (tools: readonly Tool[]) => readonly Tool[]>;

  /** `earlier` must have the same agents. */
  constructor(
    readonly set: ToolSet,
    agents: readonly Agent[],
    domains: Config["domains"],
    earlier?: GroupIndex,
  ) {
    this.#members = earlier ? earlier.#members : new Map();
    this.#descriptions = readDescriptions(
      set,
      agents,
      domains,
      earlier ? earlier.#descriptions : lastRead.get(set.tools),
    );
    lastRead.set(set.tools, this.#descriptions);
  }

  toolsOf(group: ToolGroup): readonly Tool[] {
    if (group.kind === "server") return this.set.servers.get(group.name) ?? [];
    const belongs = group.agent?.owns ?? inDomain(group.name);
    return getOrAdd(this.#members, group, () => incrementalFilter(belongs))(this.set.tools);
  }

  /** How well each matching group fits the text, from 0 to 1. `closeness` is keyed by a group's text. */
  match(text: string, closeness: ReadonlyMap<string, number> = new Map()): Map<ToolGroup, number> {
    const fits = new Map<ToolGroup, number>();
    if (this.#descriptions.groups.length === 0) return fits;
    for (const [group, share] of this.#coverage(text)) {
      if (share > COVERAGE.from) fits.set(group, scaleWithin(share, COVERAGE));
    }
    for (const [described, value] of closeness) {
      if (value <= CLOSENESS.from) continue;
      for (const group of this.#descriptions.byText.get(described) ?? []) {
        fits.set(group, 1 - (1 - (fits.get(group) ?? 0)) * (1 - scaleWithin(value, CLOSENESS)));
      }
    }
    return fits;
  }

  /** The share of the text's words that each group has. A word counts for less the more groups have it. */
  #coverage(text: string): Map<ToolGroup, number> {
    const { groups, byTerm } = this.#descriptions;
    const terms = new Set(toTerms(text));
    const shares = new Map<ToolGroup, number>();
    for (const term of terms) {
      const holders = byTerm.get(term) ?? [];
      if (holders.length > MAX_GROUPS_PER_TERM) continue;
      const share = Math.log(1 + groups.length / holders.length) / Math.log(1 + groups.length) / terms.size;
      for (const group of holders) shares.set(group, (shares.get(group) ?? 0) + share);
    }
    return shares;
  }
}

/** A search waits no longer than this for the descriptions' first embedding. */
const WAIT_MS = 1000;
const RETRY_MS = 30_000;
/** Each model has its own range of cosines. A text's mean cosine with these shows where "unrelated" lies. */
const UNRELATED = [
  "Identifies garden birds by their song.",
  "Tunes a piano to concert pitch.",
  "Explains the rules of chess openings.",
  "Dates pottery from the Bronze Age.",
  "Plans the stitches of a woollen scarf.",
  "Charts the moons of Jupiter.",
];

/** The embeddings of the few descriptions that the config gives to agents and domains. */
export class GroupVectors {
  readonly #texts: readonly string[];
  readonly #embedder: Embedder;
  readonly #store: VectorStore;
  #vectors = new Map<string, Float32Array>();
  #loading: Promise<void> | undefined;
  #waiting: Promise<unknown> | undefined;
  #retryAt = 0;

  constructor(texts: readonly string[], embedder: Embedder, store: VectorStore) {
    this.#texts = texts;
    this.#embedder = embedder;
    this.#store = store;
  }

  load(): Promise<void> {
    this.#loading ??= this.#embed().catch((error) => {
      [this.#loading, this.#waiting, this.#retryAt] = [undefined, undefined, Date.now() + RETRY_MS];
      throw error;
    });
    return this.#loading;
  }

  /** Waits briefly for the vectors. It never fails, since descriptions can match by their words alone. */
  async ready(): Promise<void> {
    const { kind } = this.#embedder.state();
    if (kind === "downloading" || kind === "unavailable" || Date.now() < this.#retryAt) return;
    this.#waiting ??= settlesWithin(this.load(), WAIT_MS);
    await this.#waiting;
  }

  /** How close each description is to a query: 0 for an unrelated one, and 1 for the same. */
  closenessTo(query: Float32Array): Map<string, number> {
    const cosineWith = (text: string) => {
      const vector = this.#vectors.get(text);
      return vector?.length === query.length ? dot(query, vector) : Number.NaN;
    };
    const floor = UNRELATED.reduce((sum, text) => sum + cosineWith(text), 0) / UNRELATED.length;
    return new Map(this.#texts.map((text) => [text, (cosineWith(text) - floor) / (1 - floor) || 0]));
  }

  async #embed(): Promise<void> {
    const texts = [...this.#texts, ...UNRELATED];
    const vectors = await embedAndStore(texts, this.#embedder, this.#store);
    this.#vectors = new Map(texts.map((text, at) => [text, vectors[at] as Float32Array]));
  }
}
