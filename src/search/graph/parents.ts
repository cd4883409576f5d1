/** Agents, domains and servers, as things that a query can match. */

import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { termsOf } from "../text/terms.js";
import { asWords } from "../text/words.js";
import type { Agent } from "./agents.js";
import { addTo, type ToolSet } from "./tool-set.js";

const MAX_TEXT_LENGTH = 2000;
/** A word that more descriptions than this share says nothing about any of them. */
const MAX_BEARERS = 50;
/** Where a match starts to count, and where it is as good as it gets. */
const COVERAGE = { from: 0.15, to: 0.75 };
const CLOSENESS = { from: 0.15, to: 0.45 };

export interface Parent {
  kind: "agent" | "domain" | "server";
  text: string;
  agent?: Agent;
  tools(): readonly Tool[];
}

export const parentText = (name: string, description: string) =>
  `${asWords(name)}: ${description}`.slice(0, MAX_TEXT_LENGTH);

const within = (value: number, { from, to }: typeof COVERAGE) => Math.min(1, Math.max(0, (value - from) / (to - from)));

function parentsOf(set: ToolSet, agents: readonly Agent[], domains: Config["domains"]): Parent[] {
  const having = (belongs: (tool: Tool) => boolean) => {
    let tools: Tool[] | undefined;
    return () => (tools ??= set.tools.filter(belongs));
  };
  return [
    ...agents.map(
      (agent): Parent => ({
        kind: "agent",
        text: parentText(agent.name, agent.description),
        agent,
        tools: having(agent.owns),
      }),
    ),
    ...Object.entries(domains).flatMap(([name, { description }]): Parent | [] =>
      description
        ? { kind: "domain", text: parentText(name, description), tools: having((tool) => tool.domain === name) }
        : [],
    ),
    ...[...set.servers].flatMap(([name, tools]): Parent | [] => {
      const description = tools[0]?.serverDescription;
      return description ? { kind: "server", text: parentText(name, description), tools: () => tools } : [];
    }),
  ];
}

export class Parents {
  readonly #count: number;
  readonly #byTerm = new Map<string, Parent[]>();
  readonly #byText = new Map<string, Parent[]>();
  readonly #terms = new Map<string, string[]>();

  /** Reading the descriptions is most of the work, so what `earlier` read is reused. */
  constructor(set: ToolSet, agents: readonly Agent[], domains: Config["domains"], earlier?: Parents) {
    const parents = parentsOf(set, agents, domains);
    const known = earlier ? earlier.#terms : undefined;
    this.#count = parents.length;
    for (const parent of parents) {
      addTo(this.#byText, parent.text, parent);
      const terms = known?.get(parent.text) ?? [...new Set(termsOf(parent.text))];
      this.#terms.set(parent.text, terms);
      for (const term of terms) addTo(this.#byTerm, term, parent);
    }
  }

  /** How well each parent that matches at all fits the text, from 0 to 1. `closeness` goes by a parent's text. */
  match(text: string, closeness: ReadonlyMap<string, number> = new Map()): Map<Parent, number> {
    const fits = new Map<Parent, number>();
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
  #coverage(text: string): Map<Parent, number> {
    const terms = new Set(termsOf(text));
    const shares = new Map<Parent, number>();
    for (const term of terms) {
      const bearers = this.#byTerm.get(term) ?? [];
      if (bearers.length > MAX_BEARERS) continue;
      const share = Math.log(1 + this.#count / bearers.length) / Math.log(1 + this.#count) / terms.size;
      for (const parent of bearers) shares.set(parent, (shares.get(parent) ?? 0) + share);
    }
    return shares;
  }
}
