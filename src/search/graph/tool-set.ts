import type { Tool } from "../../domain/tool.js";

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) addTo(groups, keyOf(value), value);
  return groups;
}

/** One state of the catalog. Each way to look a tool up is built when it is first asked for. */
export class ToolSet {
  #byId: Map<string, Tool> | undefined;
  #byServer: Map<string, Tool[]> | undefined;
  readonly #byName = new Map<string, Map<string, Tool>>();

  constructor(readonly tools: readonly Tool[]) {}

  get servers(): ReadonlyMap<string, readonly Tool[]> {
    this.#byServer ??= groupBy(this.tools, (tool) => tool.server);
    return this.#byServer;
  }

  withId(id: string): Tool | undefined {
    this.#byId ??= new Map(this.tools.map((tool) => [tool.id, tool]));
    return this.#byId.get(id);
  }

  named(server: string, name: string): Tool | undefined {
    const names = this.#byName.get(server) ?? new Map(this.servers.get(server)?.map((tool) => [tool.name, tool]));
    this.#byName.set(server, names);
    return names.get(name);
  }

  /** What an entry in a tool's metadata refers to: a name on the same server, or an id. */
  referredToBy(tool: Tool, reference: string): Tool | undefined {
    return this.named(tool.server, reference) ?? this.withId(reference);
  }
}
