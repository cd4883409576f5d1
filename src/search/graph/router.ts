/**
 * The tool graph's part in a search. It boosts the tools of the agents, domains and servers that match the query, and
 * names the prerequisites and agents that belong beside the best hits.
 */
import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { incrementalFlatMap } from "../../lib/incremental.js";
import type { Embedder } from "../../models/embedder.js";
import type { VectorStore } from "../../store/derived.js";
import type { DerivedPartStore } from "../../store/derived-parts.js";
import type { Hit, QueryText, Related, RelatedTool, Signal } from "../ranking/types.js";
import { groupText } from "./descriptions.js";
import { type Agent, type Graph, ToolSet, toAgent, type UsedTogether } from "./graph.js";
import { GroupIndex, GroupVectors, restoreGroups } from "./groups.js";
import { type Alternatives, type Prerequisite, Prerequisites } from "./prerequisites.js";
import { wholeGraph } from "./whole-graph.js";

/** What an agent's entry tool gains from a perfect fit, in the unit of `Signal`. */
const ENTRY_GAIN = 2.5;
/** What a group's tools gain. A server's description is often its maker's sales pitch, so it only breaks near ties. */
const MEMBER_GAINS = { agent: 1, domain: 1, server: 0.25 };
const MAX_GROUPS = 3;
/** A larger group says too little about any one of its tools. */
const MAX_GROUP_SIZE = 300;
/** An agent that fits this well is given, whatever else matched. */
const SURE_FIT = 0.55;
const MAX_DERIVED_PER_HIT = 2;

interface RouterOptions extends Partial<Pick<Config, "agents" | "domains">> {
  /** With both, the descriptions of agents and domains match by meaning as well as by word. */
  embedder?: Embedder | undefined;
  vectors?: VectorStore;
  derivedParts?: DerivedPartStore;
}

type Admits = (tool: Tool) => boolean;

export class Router {
  readonly #agents: readonly Agent[];
  readonly #domains: Config["domains"];
  readonly #groupVectors: GroupVectors | undefined;
  readonly #derivedParts: DerivedPartStore | undefined;
  #restored: Promise<void> | undefined;
  #prerequisites = new Prerequisites(new ToolSet([]));
  readonly #serverNames = incrementalFlatMap(({ server }: Tool) => [server]);
  #groups: GroupIndex | undefined;

  constructor({ agents = [], domains = {}, embedder, vectors, derivedParts }: RouterOptions) {
    this.#derivedParts = derivedParts;
    this.#agents = agents.map(toAgent);
    this.#domains = domains;
    const described = [...agents, ...Object.entries(domains).map(([name, domain]) => ({ name, ...domain }))];
    const texts = described.flatMap(({ name, description }) => (description ? groupText(name, description) : []));
    if (embedder && vectors && texts.length > 0) this.#groupVectors = new GroupVectors(texts, embedder, vectors);
  }

  /** Takes the whole current set. Nothing is derived until a search needs it. */
  setTools(tools: readonly Tool[]): void {
    this.#prerequisites = new Prerequisites(new ToolSet(tools, this.#serverNames));
  }

  /** For one search. `related.agents` is filled while the ranking reads `signal`. It never rejects. */
  async route(admits: Admits, usedTogether?: readonly UsedTogether[]): Promise<{ signal: Signal; related: Related }> {
    const { set } = this.#prerequisites;
    this.#restored ??= this.#derivedParts && restoreGroups(set, this.#agents, this.#domains, this.#derivedParts);
    await Promise.all([this.#restored, this.#groupVectors?.ready()]);
    const agents = new Map<Tool, number>();
    const toolsFor: Related["toolsFor"] = (tool, hits) => [
      ...this.#prerequisitesFor(tool, hits, admits, usedTogether),
      ...this.#agentsFor(tool, admits),
    ];
    return {
      signal: { name: "graph", forText: (text) => this.#gains(text, admits, agents) },
      related: { agents, toolsFor },
    };
  }

  /** Embeds the descriptions of agents and domains. Rejects with `model_unavailable`. */
  async warm(): Promise<void> {
    await this.#groupVectors?.load();
  }

  graph(usedTogether: readonly UsedTogether[] = []): Promise<Graph> {
    return wholeGraph({
      set: this.#prerequisites.set,
      prerequisites: this.#prerequisites,
      agents: this.#agents,
      domains: this.#domains,
      usedTogether,
    });
  }

  /** What each tool gains from the groups that match a text. The best agent, if it surely fits, joins `sureAgents`. */
  #gains({ text, vector }: QueryText, admits: Admits, sureAgents: Map<Tool, number>): Map<string, number> {
    const { set } = this.#prerequisites;
    if (this.#groups?.set !== set) this.#groups = new GroupIndex(set, this.#agents, this.#domains, this.#groups);
    const matches = this.#groups.match(text, vector && this.#groupVectors?.closenessTo(vector));

    const gains = new Map<string, number>();
    const gain = ({ id }: Tool, amount: number) => gains.set(id, Math.max(amount, gains.get(id) ?? 0));
    let boostedGroups = 0;
    let hasAgent = false;
    for (const [group, fit] of [...matches].sort((a, b) => b[1] - a[1])) {
      const entry = group.agent && this.#entryTool(group.agent, admits);
      if (entry) {
        gain(entry, ENTRY_GAIN * fit);
        if (!hasAgent && fit >= SURE_FIT) sureAgents.set(entry, Math.max(fit, sureAgents.get(entry) ?? 0));
        hasAgent = true;
      }
      if (boostedGroups >= MAX_GROUPS || this.#groups.toolsOf(group).length > MAX_GROUP_SIZE) continue;
      const members = this.#groups.toolsOf(group).filter(admits);
      for (const tool of members) gain(tool, MEMBER_GAINS[group.kind] * fit);
      if (members.length > 0) boostedGroups++;
    }
    return gains;
  }

  /** Among alternatives it takes one that is already a hit, else the one most often called before this tool. */
  #prerequisitesFor(tool: Tool, hits: readonly Hit[], admits: Admits, usedTogether: readonly UsedTogether[] = []) {
    const timesUsed = ({ tool: { id } }: Prerequisite) =>
      usedTogether.find(({ first, second }) => first === id && second === tool.id)?.count ?? 0;
    function choose(alternatives: Alternatives): Prerequisite | [] {
      const allowed = alternatives.filter((one) => admits(one.tool));
      const given = allowed.find((one) => hits.some((hit) => hit.tool === one.tool));
      return given ?? allowed.sort((a, b) => timesUsed(b) - timesUsed(a))[0] ?? [];
    }
    return this.#prerequisites
      .of(tool)
      .flatMap(choose)
      .filter(({ basis }, at) => basis === "declared" || at < MAX_DERIVED_PER_HIT)
      .map(({ tool: first, basis, reason }): RelatedTool => {
        return { tool: first, as: { role: "prerequisite", of: tool.id, reason }, firm: basis !== "inferred" };
      });
  }

  #agentsFor(tool: Tool, admits: Admits): RelatedTool[] {
    return this.#agents.flatMap((agent) => {
      const entry = agent.owns(tool) ? this.#entryTool(agent, admits) : undefined;
      const as = { role: "agent", of: tool.id, reason: `it reaches ${agent.name}, which owns that tool` } as const;
      return entry && entry !== tool ? [{ tool: entry, as, firm: true }] : [];
    });
  }

  #entryTool(agent: Agent, admits: Admits): Tool | undefined {
    const entry = this.#prerequisites.set.withId(agent.entryTool);
    return entry && admits(entry) ? entry : undefined;
  }
}
