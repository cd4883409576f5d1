/** Agents, domains and servers, as things that a query can match. */

import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { settlesWithin } from "../../lib/async.js";
import { addToGroup } from "../../lib/collections.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Embedder } from "../../models/embedder.js";
import type { VectorStore } from "../../store/derived.js";
import { asWords, toTerms } from "../text/terms.js";
import type { Agent, ToolSet } from "./graph.js";

const MAX_TEXT_LENGTH = 2000;
/** A word that more descriptions than this share says nothing about any of them. */
const MAX_BEARERS = 50;
/** Where a match starts to count, and where it is as good as it gets. */
const COVERAGE = { from: 0.15, to: 0.75 };
const CLOSENESS = { from: 0.15, to: 0.45 };

export interface ToolGroup {
  kind: "agent" | "domain" | "server";
  text: string;
  agent?: Agent;
  tools(): readonly Tool[];
}

export const groupText = (name: string, description: string) =>
  `${asWords(name)}: ${description}`.slice(0, MAX_TEXT_LENGTH);

const within = (value: number, { from, to }: typeof COVERAGE) => Math.min(1, Math.max(0, (value - from) / (to - from)));

function listGroups(set: ToolSet, agents: readonly Agent[], domains: Config["domains"]): ToolGroup[] {
  const having = (belongs: (tool: Tool) => boolean) => {
    let tools: Tool[] | undefined;
    return () => (tools ??= set.tools.filter(belongs));
  };
  return [
    ...agents.map(
      (agent): ToolGroup => ({
        kind: "agent",
        text: groupText(agent.name, agent.description),
        agent,
        tools: having(agent.owns),
      }),
    ),
    ...Object.entries(domains).flatMap(([name, { description }]): ToolGroup | [] =>
      description
        ? { kind: "domain", text: groupText(name, description), tools: having((tool) => tool.domain === name) }
        : [],
    ),
    ...[...set.servers].flatMap(([name, tools]): ToolGroup | [] => {
      const description = tools[0]?.serverDescription;
      return description ? { kind: "server", text: groupText(name, description), tools: () => tools } : [];
    }),
  ];
}

export class GroupIndex {
  readonly #count: number;
  readonly #byTerm = new Map<string, ToolGroup[]>();
  readonly #byText = new Map<string, ToolGroup[]>();
  readonly #terms = new Map<string, string[]>();

  /** Reading the descriptions is most of the work, so what `earlier` read is reused. */
  constructor(set: ToolSet, agents: readonly Agent[], domains: Config["domains"], earlier?: GroupIndex) {
    const parents = listGroups(set, agents, domains);
    const known = earlier ? earlier.#terms : undefined;
    this.#count = parents.length;
    for (const parent of parents) {
      addToGroup(this.#byText, parent.text, parent);
      const terms = known?.get(parent.text) ?? [...new Set(toTerms(parent.text))];
      this.#terms.set(parent.text, terms);
      for (const term of terms) addToGroup(this.#byTerm, term, parent);
    }
  }

  /** How well each parent that matches at all fits the text, from 0 to 1. `closeness` goes by a parent's text. */
  match(text: string, closeness: ReadonlyMap<string, number> = new Map()): Map<ToolGroup, number> {
    const fits = new Map<ToolGroup, number>();
    if (this.#count === 0) return fits;
    for (const [parent, share] of this.#coverage(text)) {
      if (share > COVERAGE.from) fits.set(parent, within(share, COVERAGE));
    }
    for (const [described, value] of closeness) {
      if (value <= CLOSENESS.from) continue;
      for (const parent of this.#byText.get(described) ?? []) {
        fits.set(parent, 1 - (1 - (fits.get(parent) ?? 0)) * (1 - within(value, CLOSENESS)));
      }
    }
    return fits;
  }

  /** The share of the text's words that each parent has, where a word counts for less the more parents have it. */
  #coverage(text: string): Map<ToolGroup, number> {
    const terms = new Set(toTerms(text));
    const shares = new Map<ToolGroup, number>();
    for (const term of terms) {
      const bearers = this.#byTerm.get(term) ?? [];
      if (bearers.length > MAX_BEARERS) continue;
      const share = Math.log(1 + this.#count / bearers.length) / Math.log(1 + this.#count) / terms.size;
      for (const parent of bearers) shares.set(parent, (shares.get(parent) ?? 0) + share);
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

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** The embeddings of the few descriptions that the config gives to agents and domains. */
export class GroupVectors {
  #vectors = new Map<string, Float32Array>();
  #loading: Promise<void> | undefined;
  #waiting: Promise<unknown> | undefined;
  #retryAt = 0;

  constructor(
    private readonly texts: readonly string[],
    private readonly embedder: Embedder,
    private readonly store: VectorStore,
  ) {}

  load(): Promise<void> {
    this.#loading ??= this.#embed().catch((error) => {
      [this.#loading, this.#waiting, this.#retryAt] = [undefined, undefined, Date.now() + RETRY_MS];
      throw error;
    });
    return this.#loading;
  }

  /** Never fails: without vectors, descriptions match by their words. */
  async ready(): Promise<void> {
    const { kind } = this.embedder.state();
    if (kind === "downloading" || kind === "unavailable" || Date.now() < this.#retryAt) return;
    this.#waiting ??= settlesWithin(this.load(), WAIT_MS);
    await this.#waiting;
  }

  /** How close each description is to a query: 0 for an unrelated one, and 1 for the same. */
  closenessTo(query: Float32Array): Map<string, number> {
    const cosineOf = (text: string) => {
      const vector = this.#vectors.get(text);
      return vector?.length === query.length ? dot(query, vector) : Number.NaN;
    };
    const floor = UNRELATED.reduce((sum, text) => sum + cosineOf(text), 0) / UNRELATED.length;
    return new Map(this.texts.map((text) => [text, (cosineOf(text) - floor) / (1 - floor) || 0]));
  }

  async #embed(): Promise<void> {
    const { embedder, store } = this;
    const texts = [...this.texts, ...UNRELATED];
    const known = await store.get(embedder.id, texts.map(fingerprintText));
    const missing = texts.filter((text) => !known.has(fingerprintText(text)));
    if (missing.length > 0) {
      const embedded = await embedder.embedDocuments(missing);
      const fresh = new Map(missing.map((text, at) => [fingerprintText(text), embedded[at] as Float32Array]));
      for (const [key, vector] of fresh) known.set(key, vector);
      // A store that refuses writes costs only the next start an embedding.
      await store.put(embedder.id, fresh).catch(() => {});
    }
    this.#vectors = new Map(texts.map((text) => [text, known.get(fingerprintText(text)) as Float32Array]));
  }
}
