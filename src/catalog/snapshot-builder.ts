/** Joins the servers' tools into a snapshot. A server that has not changed keeps its part, and none of its tools is read. */
import type { ServerConfig } from "../config/config.js";
import { isLegalId, secondName, toolId } from "../domain/ids.js";
import { type SavedScript, scriptClasses } from "../domain/saved-script.js";
import type { ServerPart, Snapshot } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import { getOrAdd, groupBy } from "../lib/collections.js";
import { incrementalFilter, incrementalFlatMap, listChanges } from "../lib/incremental.js";
import { wildcardPattern } from "../lib/text.js";
import type { ServerTools } from "./server-tools.js";

type Names = Snapshot["byName"];

interface Part extends ServerPart {
  entry: ServerConfig;
  built: ServerTools;
}

/** A server's place in the order. It has a part once it has a listing. */
interface Slot {
  entry: ServerConfig;
  part?: Part;
}

/** The server's name, unless that had to be cut or changed to make the id. */
const headOf = (id: string) => id.slice(0, id.indexOf("__"));

/** `first` has the last word. `rest` is not asked for until a name is missing from it. */
function over(first: Names, rest: () => Names): Names {
  return {
    get: (name) => first.get(name) ?? rest().get(name),
    has: (name) => first.has(name) || rest().has(name),
  };
}

/** Catalogs in one process that share a tool share these copies of it too. */
const aliasedCopies = new WeakMap<Tool, Tool>();
const raisedCopies = new WeakMap<Tool, Tool>();

export class SnapshotBuilder {
  #servers: readonly ServerConfig[] = [];
  #parts: readonly Part[] = [];
  readonly #slots = new Map<string, Slot>();
  readonly #inOrder = incrementalFlatMap(({ name }: ServerConfig) => [this.#slots.get(name) as Slot]);
  /** For each script with patterns in `calls`, what finds the names that they match. */
  readonly #matchers = new WeakMap<SavedScript, (parts: readonly Part[]) => readonly string[]>();
  /** For the ids that don't start with their server's name. An id never moves, so all snapshots can share this. */
  readonly #serverOf = new Map<string, string>();
  /** An alias depends on other servers' names, and a saved script's class and rights on the tools that it calls. */
  readonly #dependent = incrementalFilter(({ entry, built }: Part) => !entry.prefix || built.hasScripts);
  readonly #secondNamed = incrementalFlatMap(({ built, tools }: Part) => (built.hasSecondNames ? tools : []));
  readonly #tools = incrementalFlatMap(({ tools }: Part) => tools);
  readonly #variants = incrementalFlatMap(({ built }: Part) => built.variants);
  readonly #accounts = incrementalFlatMap(
    ({ listing }: Part) => listing.byAccount?.flatMap((own) => own.accounts) ?? [],
  );

  /** `changed` names the servers whose value in `byServer` has changed since the last snapshot. */
  build(
    servers: readonly ServerConfig[],
    byServer: ReadonlyMap<string, ServerTools>,
    changed: Iterable<string>,
  ): Snapshot {
    const plain = this.#takeParts(servers, byServer, changed);
    const byId = this.#byId(plain);
    const dependent = this.#dependent(plain);
    const aliased = toolsWithAlias(
      dependent.flatMap(({ entry, tools }) => (entry.prefix ? [] : tools)),
      byId,
    );
    const named = (tool: Tool) => (aliased.has(tool) ? this.#withAlias(tool) : tool);
    const aliases = new Map<string, Tool>();
    for (const tool of aliased) aliases.set(tool.id, named(tool)).set(tool.name, named(tool));
    const secondNamed = this.#secondNamed(plain);
    let secondNames: Names | undefined;
    const byName = over(
      over(aliases, () => byId),
      () => (secondNames ??= bySecondName(secondNamed.map(named))),
    );
    const variants = groupBy(
      this.#variants(plain).map((tool) => (aliases.has(tool.id) ? this.#withAlias(tool) : tool)),
      ({ id }) => id,
    );
    const scripts = dependent.flatMap(({ tools }) => tools.filter(({ script }) => script).map(named));
    const raised = this.#raise(
      scripts,
      scriptClasses({ scripts, byName, variants }, (script) => this.#matched(script, plain)),
    );
    const final = (tool: Tool) => raised.get(tool) ?? tool;

    const copies = new Map(dependent.map((part) => [part, { ...part, tools: part.tools.map(named).map(final) }]));
    const parts = copies.size > 0 ? plain.map((part) => copies.get(part) ?? part) : plain;
    const get = (name: string) => {
      const tool = byName.get(name);
      return tool && final(tool);
    };
    return {
      parts,
      tools: this.#tools(parts),
      scripts: scripts.map(final),
      byName: { ...byName, get },
      variants,
      accounts: new Set(this.#accounts(plain)),
    };
  }

  #takeParts(servers: readonly ServerConfig[], byServer: ReadonlyMap<string, ServerTools>, changed: Iterable<string>) {
    const { removed, added } = listChanges(this.#servers, servers);
    for (const { name } of removed) this.#slots.delete(name);
    for (const entry of added) this.#slots.set(entry.name, { entry });
    for (const name of new Set([...changed, ...added.map(({ name }) => name)])) {
      const [slot, built] = [this.#slots.get(name), byServer.get(name)];
      if (slot) slot.part = built && this.#newPart(slot.entry, built);
    }
    this.#servers = servers;
    this.#parts = this.#inOrder(servers)
      .map(({ part }) => part)
      .filter((part) => part !== undefined);
    return this.#parts;
  }

  /** Each server has its own table of ids, so a change hashes no other's. */
  #byId(parts: readonly Part[]): Names {
    let own: Map<string, Part> | undefined;
    const partOf = (server: string) => {
      if (parts === this.#parts) return this.#slots.get(server)?.part;
      // The slots have moved on, and a snapshot must not.
      own ??= new Map(parts.map((part) => [part.server, part]));
      return own.get(server);
    };
    const get = (id: string) => partOf(this.#serverOf.get(id) ?? headOf(id))?.built.byId.get(id);
    return { get, has: (id) => get(id) !== undefined };
  }

  /** The names that a script's `calls` match, among all that the tools might answer to. */
  #matched(script: SavedScript, parts: readonly Part[]): readonly string[] {
    if (script.calls.length === 0) return [];
    const pattern = wildcardPattern(script.calls);
    const matcher =
      this.#matchers.get(script) ??
      incrementalFlatMap((part: Part) => possibleNames(part).filter((name) => pattern.test(name)));
    this.#matchers.set(script, matcher);
    return matcher(parts);
  }

  #newPart(entry: ServerConfig, built: ServerTools): Part {
    const { tools, listing } = built;
    for (const { id } of tools) if (headOf(id) !== entry.name) this.#serverOf.set(id, entry.name);
    return { server: entry.name, listing, tools, entry, built };
  }

  /** For each script whose class is above its own, the tool with that class. */
  #raise(scripts: readonly Tool[], classes: ReturnType<typeof scriptClasses>): Map<Tool, Tool> {
    const raised = new Map<Tool, Tool>();
    for (const tool of scripts) {
      const safety = classes.get(tool.id) ?? tool.safety;
      if (safety === tool.safety) continue;
      if (raisedCopies.get(tool)?.safety !== safety) raisedCopies.set(tool, { ...tool, safety });
      raised.set(tool, raisedCopies.get(tool) as Tool);
    }
    return raised;
  }

  #withAlias(tool: Tool): Tool {
    return getOrAdd(aliasedCopies, tool, () => ({ ...tool, alias: tool.name }));
  }
}

function possibleNames({ entry, built, tools }: Part): string[] {
  return tools.flatMap((tool) => [
    tool.id,
    ...(entry.prefix ? [] : [tool.name]),
    ...(built.hasSecondNames ? secondSpellings(tool, !entry.prefix) : []),
  ]);
}

/** Of two tools with the same second name, the first has it. */
function bySecondName(tools: readonly Tool[]): Names {
  const names = new Map<string, Tool>();
  for (const tool of tools)
    for (const name of secondSpellings(tool, tool.alias !== undefined)) if (!names.has(name)) names.set(name, tool);
  return names;
}

function secondSpellings({ server, definition }: Tool, hasAlias: boolean): string[] {
  const second = secondName(definition);
  return second === undefined ? [] : [toolId(server, second), ...(hasAlias && isLegalId(second) ? [second] : [])];
}

/**
 * The tools that answer to their bare name: those of unprefixed servers whose name nothing else claims. A quarantined
 * tool keeps its alias, so that a caller learns why it is gone, but never takes one from an active tool.
 */
function toolsWithAlias(unprefixed: readonly Tool[], byId: Names): Set<Tool> {
  const aliased = new Set<Tool>();
  const taken = new Set<string>();
  const candidates = unprefixed.filter(({ name }) => isLegalId(name) && !byId.has(name));
  for (const status of ["active", "quarantined"]) {
    const claimants = candidates.filter((tool) => (tool.appOnly ? "active" : tool.status) === status);
    for (const [name, [tool, rival]] of groupBy(claimants, ({ name }) => name)) {
      if (tool && !rival && !taken.has(name)) aliased.add(tool);
      taken.add(name);
    }
  }
  return aliased;
}
