import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import {
  type CatalogSettings,
  catalogSettings,
  DEFAULT_CATALOG_SETTINGS,
  type ServerConfig,
} from "../config/config.js";
import { toolId, toolNameSpellings } from "../domain/ids.js";
import type { Listing, ToolRecord } from "../domain/listing.js";
import { exampleWarnings } from "../domain/metadata.js";
import { type Snapshot, withVariants } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import type { ToolHold } from "../domain/trust.js";
import { currentDefinitions } from "../sources/pool/listings.js";
import { aliasHolders } from "./aliases.js";
import { buildTool } from "./build-tool.js";
import { sunsetAt } from "./deprecation.js";
import { holdWarnings } from "./hold-warnings.js";

interface ServerTools {
  server: ServerConfig;
  listing: Listing;
  records: ReadonlyMap<string, ToolRecord>;
  /** By id. */
  tools: Map<string, Tool>;
  variants: Tool[];
  activeCount: number;
  warnings: string[];
  holdWarnings: string[];
}

/** Listeners go through every tool, so the listings of many servers are announced together. */
const ANNOUNCE_MS = 200;
/** The gateway's own tools, which no alias may hide. */
const RESERVED_NAMES = ["find_tools", "call_read_tool", "call_tool", "call_destructive_tool", "read_result"];

const besideTools = ({ prompts, resources, templates, instructions, byAccount }: Listing) => [
  byAccount,
  prompts,
  resources,
  templates,
  instructions,
];

const besideDefinition = (tool: Tool) => [
  tool.metadata,
  tool.questions,
  tool.status,
  tool.statusReason,
  tool.domain,
  tool.tags,
  tool.safety,
  tool.scopes,
  tool.sensitivity,
  tool.serverDescription,
  tool.reach,
];

function isSame(a: Tool, b: Tool): boolean {
  return a.fingerprint === b.fingerprint && isDeepStrictEqual(besideDefinition(a), besideDefinition(b));
}

/** A slip in a deny list or an override would otherwise leave a tool unguarded without a word. */
function strayNames({ namedTools }: ServerConfig, tools: readonly Tool[]): string[] {
  const known = new Set(
    namedTools.length > 0 ? tools.flatMap(({ server, name }) => toolNameSpellings(server, name)) : [],
  );
  return namedTools
    .filter((name) => !known.has(name))
    .map((name) => `The config names the tool "${name}", which it does not offer.`);
}

/** The tools of every server, in memory. It holds what it is given: the store is the truth. */
export class Catalog {
  private readonly shelves = new Map<string, ServerTools>();
  private readonly aliased = new WeakMap<Tool, Tool>();
  /** Servers whose records changed before they had a shelf, perhaps while their first were being read. */
  private readonly changedUnshelved = new Set<string>();
  private readonly removed = new WeakSet<ServerConfig>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly searched = new WeakMap<Snapshot, readonly Tool[]>();
  private announcement: NodeJS.Timeout | undefined;
  private current: Snapshot | undefined;
  private nextSunset = Number.POSITIVE_INFINITY;

  constructor(
    private readonly servers: readonly ServerConfig[],
    readonly settings: CatalogSettings = DEFAULT_CATALOG_SETTINGS,
  ) {}

  listing(server: string): Listing | undefined {
    return this.shelves.get(server)?.listing;
  }

  warnings(server: string): string[] {
    return this.shelves.get(server)?.warnings ?? [];
  }

  holdWarnings(server: string): string[] {
    return this.shelves.get(server)?.holdWarnings ?? [];
  }

  record({ server, id }: Tool): ToolRecord | undefined {
    return this.shelves.get(server)?.records.get(id);
  }

  activeCount(server: string): number {
    return this.shelves.get(server)?.activeCount ?? 0;
  }

  /** An unchanged tool keeps its identity, so that what was derived from it stays valid. Says whether any changed. */
  put(server: ServerConfig, listing: Listing, records: ReadonlyMap<string, ToolRecord>): boolean {
    if (this.removed.has(server)) return false;
    const before = this.shelves.get(server.name);
    const settings = catalogSettings(server, this.settings);
    const tools = new Map<string, Tool>();
    const variants: Tool[] = [];
    const oldVariants = new Map(before?.variants.map((tool) => [tool.fingerprint, tool]));
    for (const listed of currentDefinitions(server, listing)) {
      const tool = buildTool(server, listed, records.get(toolId(server.name, listed.definition.name)), settings);
      const old = oldVariants.get(tool.fingerprint) ?? before?.tools.get(tool.id);
      const kept = old && isSame(old, tool) ? old : tool;
      if (tools.has(tool.id)) variants.push(kept);
      else tools.set(tool.id, kept);
    }
    const newTools = [...tools.values()];
    for (const { metadata, status } of newTools) {
      if (status !== "inactive") this.nextSunset = Math.min(this.nextSunset, sunsetAt(metadata));
    }
    const activeCount = newTools.filter((tool) => tool.status === "active").length;
    const held = holdWarnings([...newTools, ...variants]);
    this.shelves.set(server.name, {
      server,
      listing,
      records,
      tools,
      variants,
      activeCount,
      warnings: [...listing.warnings, ...strayNames(server, newTools), ...newTools.flatMap(exampleWarnings)],
      holdWarnings: held,
    });
    for (const warning of held) if (!before?.holdWarnings.includes(warning)) this.changes.emit("hold", server, warning);
    const [was, is] = [before ? [...before.tools.values(), ...before.variants] : [], [...newTools, ...variants]];
    const sameTools = was.length === is.length && is.every((tool, at) => tool === was[at]);
    if (before && sameTools && isDeepStrictEqual(besideTools(before.listing), besideTools(listing))) return false;
    this.touch();
    return true;
  }

  /**
   * A `put` of the listing given, or else the one in hand, with the records as they now stand. They are read again if
   * another `put` comes between, so that nothing older undoes a hold.
   */
  async restock(
    name: string,
    readRecords: () => Promise<ReadonlyMap<string, ToolRecord>>,
    given?: Pick<ServerTools, "server" | "listing">,
  ): Promise<boolean> {
    const shelf = this.shelves.get(name);
    const stock = given ?? shelf;
    if (!stock) {
      this.changedUnshelved.add(name);
      return false;
    }
    const records = await readRecords();
    const now = this.shelves.get(name);
    if (!this.changedUnshelved.delete(name) && now === shelf) return this.put(stock.server, stock.listing, records);
    const overtaken = now && now.listing !== shelf?.listing && now.listing.listedAt > stock.listing.listedAt;
    return this.restock(name, readRecords, overtaken ? undefined : given);
  }

  /** Holds a tool without the store's word, for when that can't be had. */
  hold({ id, server }: Tool, hold: ToolHold): void {
    const shelf = this.shelves.get(server);
    if (!shelf) return;
    const record = shelf.records.get(id);
    const held = { changedAt: 0, ...record, trust: { verdicts: [], ...record?.trust, hold } };
    this.put(shelf.server, shelf.listing, new Map(shelf.records).set(id, held));
  }

  /** For when `settings` have changed. */
  rebuildAll(): void {
    for (const { server } of [...this.shelves.values()]) this.rebuild(server);
  }

  /** Builds a server's tools again, from its entry as it now stands. */
  rebuild(server: ServerConfig): void {
    const shelf = this.shelves.get(server.name);
    if (shelf) this.put(server, shelf.listing, shelf.records);
  }

  /** For good: a listing that was still under way for this entry is ignored. */
  remove(server: ServerConfig): void {
    this.removed.add(server);
    this.shelves.delete(server.name);
    this.touch();
  }

  /** Starts a new snapshot, and so outdates all that was derived from the last. */
  touch(): void {
    this.current = undefined;
    this.announcement ??= setTimeout(() => this.announce(), ANNOUNCE_MS).unref();
  }

  /** Asked before each use, since a timer would be late on a machine that has slept. */
  private applySunsets(): void {
    if (this.nextSunset === Number.POSITIVE_INFINITY || Date.now() < this.nextSunset) return;
    this.nextSunset = Number.POSITIVE_INFINITY;
    this.rebuildAll();
  }

  snapshot(): Snapshot {
    this.applySunsets();
    this.current ??= this.assemble();
    return this.current;
  }

  activeTools(): readonly Tool[] {
    return this.snapshot().tools.filter(({ status }) => status === "active");
  }

  /** The active tools with their variants. The same array until the catalog changes. */
  searchable(): readonly Tool[] {
    const snapshot = this.snapshot();
    const tools = this.searched.get(snapshot) ?? withVariants(snapshot).filter(({ status }) => status === "active");
    this.searched.set(snapshot, tools);
    return tools;
  }

  /** Puts off the next announcement a little, for one who has more to put. */
  postpone(): void {
    this.announcement?.refresh();
  }

  /** Tells listeners now of any change that they have yet to hear of. */
  announce(): void {
    this.applySunsets();
    if (!this.announcement) return;
    clearTimeout(this.announcement);
    this.announcement = undefined;
    this.changes.emit("change");
  }

  onChange(listener: () => void): () => void {
    this.changes.on("change", listener);
    return () => this.changes.off("change", listener);
  }

  /** Told at once of each warning about a tool that is newly held. */
  onHold(listener: (server: ServerConfig, warning: string) => void): void {
    this.changes.on("hold", listener);
  }

  private assemble(): Snapshot {
    const plain = this.servers.flatMap((server) => [...(this.shelves.get(server.name)?.tools.values() ?? [])]);
    const unprefixed = new Set(this.servers.filter((server) => !server.prefix).map((server) => server.name));
    const holders = aliasHolders(plain, unprefixed, RESERVED_NAMES);
    const tools = plain.map((tool) => (holders.has(tool) ? this.withAlias(tool) : tool));
    const byName = new Map<string, Tool>();
    for (const tool of tools) byName.set(tool.id, tool).set(tool.alias ?? tool.id, tool);
    const variants = new Map<string, Tool[]>();
    for (const tool of this.servers.flatMap(({ name }) => this.shelves.get(name)?.variants ?? [])) {
      const named = byName.get(tool.id)?.alias ? this.withAlias(tool) : tool;
      variants.set(tool.id, [...(variants.get(tool.id) ?? []), named]);
    }
    const byAccount = [...this.shelves.values()].flatMap(({ listing }) => listing.byAccount ?? []);
    return { tools, byName, variants, accounts: new Set(byAccount.flatMap(({ accounts }) => accounts)) };
  }

  private withAlias(tool: Tool): Tool {
    const aliased = this.aliased.get(tool) ?? { ...tool, alias: tool.name };
    this.aliased.set(tool, aliased);
    return aliased;
  }
}
