/** Finds the tools that a query calls by id, alias or name. */
import type { Tool } from "../../domain/tool.js";

/** Room for a few hundred ids. */
const MAX_SCANNED_LENGTH = 16_000;
const TOKEN = /[A-Za-z0-9](?:[\w.:/-]*[A-Za-z0-9])?/g;
const IDENTIFIER_LIKE = /[_.:/-]|[a-z0-9][A-Z]/;

export class NameIndex {
  readonly #tools: readonly Tool[];
  #positions: Map<string, number | number[]> | undefined;

  constructor(tools: readonly Tool[]) {
    this.#tools = tools;
  }

  /** For each name in the query, the positions of the admitted tools that have it. */
  namedIn(query: string, admits: (tool: Tool) => boolean): number[][] {
    const admittedNamed = (name: string) => this.#named(name).filter((at) => admits(this.#tools[at] as Tool));
    const text = query.slice(0, MAX_SCANNED_LENGTH);
    const items = text
      .split(/[,;\n]/)
      .map((item) => item.trim())
      .filter(Boolean);
    // A plain word, such as `search`, is a name only in a query that is nothing but a list of names.
    const isList = items.every((item) => !item.includes(" ") && admittedNamed(item).length > 0);
    const names = isList ? items : (text.match(TOKEN) ?? []).filter((token) => IDENTIFIER_LIKE.test(token));
    return [...new Set(names)].map(admittedNamed).filter((positions) => positions.length > 0);
  }

  positionOf(id: string): number | undefined {
    return this.#named(id).find((position) => this.#tools[position]?.id === id);
  }

  #named(name: string): number[] {
    this.#positions ??= this.#build();
    // `server/name` and `server.name` are common ways to write an id.
    const positions = this.#positions.get(name) ?? this.#positions.get(name.replace(/[/.:]/, "__")) ?? [];
    return Array.isArray(positions) ? positions : [positions];
  }

  #build(): Map<string, number | number[]> {
    const positions = new Map<string, number | number[]>();
    this.#tools.forEach(({ name }, position) => {
      const others = positions.get(name);
      if (Array.isArray(others)) others.push(position);
      else positions.set(name, others === undefined ? position : [others, position]);
    });
    this.#tools.forEach(({ id, alias }, position) => {
      positions.set(id, position);
      if (alias && !positions.has(alias)) positions.set(alias, position);
    });
    return positions;
  }
}
