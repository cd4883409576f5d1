/** Finds the tools that a query calls by id, alias or name. */
import type { Tool } from "../../domain/tool.js";
import { getOrAdd } from "../../lib/collections.js";

/** No part of a search reads more of a query. It is room for a few hundred ids. */
export const MAX_SCANNED_LENGTH = 16_000;
const TOKEN = /[A-Za-z0-9](?:[\w.:/-]*[A-Za-z0-9])?/g;
const IDENTIFIER_LIKE = /[_.:/-]|[a-z0-9][A-Z]/;

/** The positions, ascending, of the tools that have this id or name. */
export type LookUp = (key: "id" | "name", text: string) => number[];

type Positions = Map<string, number | number[]>;

function addPosition(positions: Positions, text: string, position: number): void {
  const others = positions.get(text);
  if (Array.isArray(others)) others.push(position);
  else positions.set(text, others === undefined ? position : [others, position]);
}

/** Each key's table is built on first use. */
export function createLookUp(tools: readonly Tool[]): LookUp {
  const tables = new Map<"id" | "name", Positions>();
  function build(key: "id" | "name"): Positions {
    const positions: Positions = new Map();
    for (let at = 0; at < tools.length; at++) addPosition(positions, (tools[at] as Tool)[key], at);
    return positions;
  }
  return (key, text) => {
    const positions = getOrAdd(tables, key, build).get(text) ?? [];
    return Array.isArray(positions) ? positions : [positions];
  };
}

export class NameIndex {
  readonly #tools: readonly Tool[];
  readonly #lookUp: LookUp;

  constructor(tools: readonly Tool[], lookUp: LookUp) {
    this.#tools = tools;
    this.#lookUp = lookUp;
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
    const positions = this.#exactly(name);
    // `server/name` and `server.name` are common ways to write an id.
    return positions.length > 0 ? positions : this.#exactly(name.replace(/[/.:]/, "__"));
  }

  /** An id has the last word, and of its definitions the last. An alias is the tool's name. */
  #exactly(text: string): number[] {
    const withId = this.#lookUp("id", text);
    return withId.length > 0 ? withId.slice(-1) : this.#lookUp("name", text);
  }
}
