/** The groups of tools that have a description, by its text and by its terms. */
import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { addToGroup, groupBy } from "../../lib/collections.js";
import { listChanges } from "../../lib/incremental.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import { type DerivedPartStore, MIN_WORTH_STORING } from "../../store/derived-parts.js";
import { asWords, termReader } from "../text/terms.js";
import type { Agent, ToolSet } from "./graph.js";

const MAX_TEXT_LENGTH = 2000;

export type ToolGroup = { name: string; description: string } & (
  | { kind: "agent"; agent: Agent }
  | { kind: "domain" | "server"; agent?: undefined }
);

type Groups = readonly ToolGroup[];

/** Never changed. Each list is in the order of `groups`. */
export interface Descriptions {
  groups: Groups;
  byTerm: ReadonlyMap<string, Groups>;
  byText: ReadonlyMap<string, Groups>;
}

const NONE: Descriptions = { groups: [], byTerm: new Map(), byText: new Map() };

export const groupText = (name: string, description: string) =>
  `${asWords(name)}: ${description}`.slice(0, MAX_TEXT_LENGTH);

const isSameGroup = (a: ToolGroup, b: ToolGroup | undefined): b is ToolGroup =>
  a.kind === b?.kind && a.name === b.name && a.description === b.description && a.agent === b.agent;

/** By the server's first tool. Null if it has no description. */
const serverGroups = new WeakMap<Tool, ToolGroup | null>();

function serverGroup(first: Tool): ToolGroup | null {
  let group = serverGroups.get(first);
  if (group === undefined) {
    const { server: name, serverDescription: description } = first;
    group = description ? { kind: "server", name, description } : null;
    serverGroups.set(first, group);
  }
  return group;
}

/** A group that has not changed is the same object as in `earlier`. */
function listGroups(set: ToolSet, agents: readonly Agent[], domains: Config["domains"], earlier: Groups): Groups {
  const configured: ToolGroup[] = [
    ...agents.map((agent) => ({ kind: "agent" as const, name: agent.name, description: agent.description, agent })),
    ...Object.entries(domains).flatMap(([name, { description }]) =>
      description ? { kind: "domain" as const, name, description } : [],
    ),
  ];
  const groups = configured.map((group, at) => (isSameGroup(group, earlier[at]) ? earlier[at] : group));
  for (const tools of set.servers.values()) {
    const group = serverGroup(tools[0] as Tool);
    if (group) groups.push(group);
  }
  return groups;
}

/** Reads only the descriptions that differ from `earlier`. */
export function readDescriptions(
  set: ToolSet,
  agents: readonly Agent[],
  domains: Config["domains"],
  earlier = NONE,
): Descriptions {
  const groups = listGroups(set, agents, domains, earlier.groups);
  const { removed, added } = listChanges(earlier.groups, groups);
  if (removed.length + added.length === 0) return earlier;
  const gone = new Set(removed);
  let places: Map<ToolGroup, number> | undefined;
  function inOrder(a: ToolGroup, b: ToolGroup): number {
    places ??= new Map(groups.map((group, at) => [group, at]));
    return (places.get(a) as number) - (places.get(b) as number);
  }

  function patch(table: ReadonlyMap<string, Groups>, keysOf: (text: string) => Iterable<string>) {
    const changed = new Map<string, ToolGroup[]>();
    for (const { name, description } of removed)
      for (const key of keysOf(groupText(name, description))) changed.set(key, []);
    for (const group of added)
      for (const key of keysOf(groupText(group.name, group.description))) addToGroup(changed, key, group);
    if (table.size === 0) return changed;
    const patched = new Map(table);
    for (const [key, fresh] of changed) {
      const holders = [...(table.get(key) ?? []).filter((group) => !gone.has(group)), ...fresh];
      if (holders.length > 0) patched.set(key, holders.sort(inOrder));
      else patched.delete(key);
    }
    return patched;
  }

  const termsOf = termReader();
  return {
    groups,
    byTerm: patch(earlier.byTerm, (text) => new Set(termsOf(text))),
    byText: patch(earlier.byText, (text) => [text]),
  };
}

/** For the first set of tools: takes its terms from the store, or else reads them and stores them for the next start. */
export async function restoreDescriptions(
  set: ToolSet,
  agents: readonly Agent[],
  domains: Config["domains"],
  store: DerivedPartStore,
): Promise<Descriptions | undefined> {
  const groups = listGroups(set, agents, domains, []);
  if (groups.length < MIN_WORTH_STORING) return undefined;
  const inputs = fingerprintText(JSON.stringify(groups.map(({ name, description }) => [name, description])));
  const key = { slot: "descriptions", inputs };
  const stored = await store.readOne<[term: string, places: number[]][]>(key);
  if (stored) {
    const byTerm = new Map(stored.map(([term, places]) => [term, places.map((at) => groups[at] as ToolGroup)]));
    return { groups, byTerm, byText: groupBy(groups, ({ name, description }) => groupText(name, description)) };
  }
  const read = readDescriptions(set, agents, domains);
  const places = new Map(read.groups.map((group, at) => [group, at]));
  const toPlaces = (holders: Groups) => holders.map((group) => places.get(group));
  void store.write([key], () => Array.from(read.byTerm, ([term, holders]) => [term, toPlaces(holders)]));
  return read;
}
