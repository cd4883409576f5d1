import type { CatalogParts } from "../../../catalog/parts.js";
import { type Caller, grantHint } from "../../../domain/caller.js";
import type { ToolMetadata } from "../../../domain/metadata.js";
import { EVERY_TENANT, grantsOf } from "../../../domain/roles.js";
import type { Tool } from "../../../domain/tool.js";
import { GatewayError } from "../../../lib/errors.js";
import { wildcardPattern } from "../../../lib/text.js";
import type { StoredTool, ToolContent } from "../../../store/registry/read.js";
import { findVersion } from "../changes/history.js";
import { type CommitDeps, commit, type Edit, type WrittenTool } from "./commit.js";
import { type CreateOptions, createTools } from "./create.js";
import { readMetadata, toolDocument, withPrefix } from "./document.js";
import { countFacets, matcher, type ToolFilter, type ToolOrigin } from "./filter.js";
import { checkPrecondition, keysNamedBy, revise } from "./revise.js";
import { isOpenTo, requireManager } from "./write-checks.js";

export type ToolRegistry = ReturnType<typeof createToolRegistry>;

export interface Precondition {
  /** An `If-Match` header, or a version's number. A write rejects with `precondition_failed` if the tool has moved on. */
  ifMatch?: string;
}

interface Change extends Precondition, Pick<Edit, "named" | "locate"> {
  next(stored: StoredTool, tool: Tool): ToolContent;
}

const byServerAndName = (a: Tool, b: Tool) =>
  (a.server === b.server ? a.name < b.name : a.server < b.server) ? -1 : 1;

export function createToolRegistry(deps: CommitDeps & CatalogParts<"view">) {
  const { servers, store, catalog, sync, view } = deps;
  const serverOf = ({ server }: Tool) => servers.get(server);

  function managedBy(caller: Caller): (tool: Tool) => boolean {
    const grants = grantsOf(caller, "registrar").filter(({ tenant }) => [EVERY_TENANT, caller.tenant].includes(tenant));
    if (caller.admin || grants.length === 0) return () => caller.admin;
    const names = wildcardPattern(grants.flatMap(({ servers }) => servers ?? "*"));
    return (tool) => {
      const server = serverOf(tool);
      return server !== undefined && names.test(server.name) && isOpenTo(caller, server);
    };
  }

  const originOf = (tool: Tool): ToolOrigin => (serverOf(tool)?.hasRegisteredTools ? "registered" : "synced");

  function list(caller: Caller, filter: ToolFilter = {}): Tool[] {
    const [manages, matches] = [managedBy(caller), matcher(filter, originOf)];
    if (caller.admin) return catalog.snapshot().tools.filter(matches);
    if (grantsOf(caller, "registrar").length === 0) return view(caller).tools.filter(matches);
    const { get } = view(caller);
    return catalog
      .snapshot()
      .tools.flatMap((tool) => (manages(tool) ? tool : (get(tool.id) ?? [])))
      .filter(matches);
  }

  /** By id or alias, as the catalog stands now. */
  function get(caller: Caller, id: string): Tool | undefined {
    const tool = catalog.snapshot().byName.get(id);
    return tool && managedBy(caller)(tool) ? tool : view(caller).get(id);
  }

  function unknownTool(caller: Caller, id: string): GatewayError {
    const nearest = view(caller).nearest(id);
    const hint = nearest.length > 0 ? `Nearest ids: ${nearest.join(", ")}.` : grantHint(caller);
    return new GatewayError("tool_unknown", `There is no tool "${id}".`, {
      hint: hint ?? "List the tools to see their ids.",
      details: { nearest },
    });
  }

  /** What the caller may use, and whatever its status, what they manage. On a cold start it waits for synced tools. */
  async function tools(caller: Caller, filter: ToolFilter = {}): Promise<Tool[]> {
    if (!filter.origin?.length || filter.origin.includes("synced")) await sync.waitForListings("inventory");
    return list(caller, filter);
  }

  const waitForTool = (caller: Caller, id: string) =>
    sync.waitForListings("inventory", () => get(caller, id) !== undefined);

  function requireTool(caller: Caller, id: string): Tool {
    const tool = get(caller, id);
    if (!tool) throw unknownTool(caller, id);
    return tool;
  }

  function managed(caller: Caller, id: string): Tool {
    const tool = requireTool(caller, id);
    requireManager(caller, tool.server, serverOf(tool));
    return tool;
  }

  /** Refuses a tool that has gone from the store, or whose version is not the one in `ifMatch`. */
  function toEdit(caller: Caller, tool: Tool, { next, ifMatch, ...rest }: Change): Edit {
    const registered = originOf(tool) === "registered";
    return {
      ...rest,
      id: tool.id,
      server: tool.server,
      registered,
      next(stored) {
        if (!stored?.listed || stored.registered !== registered) throw unknownTool(caller, tool.id);
        checkPrecondition(tool.id, stored.version, ifMatch);
        return next(stored, tool);
      },
    };
  }

  async function changeOne(caller: Caller, id: string, change: Change): Promise<WrittenTool> {
    await waitForTool(caller, id);
    const [written] = await commit(deps, caller, [toEdit(caller, managed(caller, id), change)]);
    return written as WrittenTool;
  }

  /** Oldest first. The versions from before the server's present registration, and their authors, are for admins. */
  async function versions(caller: Caller, id: string) {
    await waitForTool(caller, id);
    const tool = managed(caller, id);
    const history = await store.registry.versions(tool.id, { withoutInherited: !caller.admin });
    return history.map(({ inherited, ...version }) => ({
      ...version,
      author: inherited && !caller.admin ? undefined : version.author,
      document: toolDocument({ name: tool.server }, version),
    }));
  }

  return {
    tools,
    get,
    originOf,
    versions,
    facets: (caller: Caller, filter: ToolFilter, most: number) =>
      countFacets((each) => list(caller, each), filter, list(caller, filter), most),
    /** Whether the caller may change the tool. */
    manages: (caller: Caller, tool: Tool) => managedBy(caller)(tool),
    currentVersion: (tool: Tool) => catalog.record(tool)?.version ?? 0,
    /** Checks documents as they came. A tool that exists is a `conflict`, unless it is deleted or `replace` is set. */
    create: (caller: Caller, documents: readonly unknown[], options?: CreateOptions) =>
      createTools(deps, caller, documents, options),

    /** By id or alias. On a cold start it waits for the tool. Rejects with `tool_unknown`. */
    async tool(caller: Caller, id: string) {
      await waitForTool(caller, id);
      return requireTool(caller, id);
    },

    /** A document with `name` and `inputSchema` replaces the tool's. Any other sets its fields, and null clears one. */
    async update(caller: Caller, id: string, document: unknown, { ifMatch }: Precondition = {}) {
      const next: Change["next"] = (stored, tool) => revise(document, tool, stored);
      return changeOne(caller, id, { next, ifMatch, named: keysNamedBy(document) });
    },

    remove(caller: Caller, id: string, { ifMatch }: Precondition = {}) {
      const next: Change["next"] = (stored) => ({ ...stored, metadata: { ...stored.metadata, active: false } });
      return changeOne(caller, id, { next, ifMatch, named: ["active"] });
    },

    /** By tool id. An edit may be run again if another write comes between. */
    async editMetadata(caller: Caller, edits: ReadonlyMap<string, (stored: ToolMetadata) => ToolMetadata>) {
      const all = [...edits].map(([id, edit]) =>
        toEdit(caller, managed(caller, id), {
          next: (stored) => ({ ...stored, metadata: readMetadata(edit(structuredClone(stored.metadata))) }),
          named: [],
          locate: (error) => withPrefix(error, `${id}: `),
        }),
      );
      return commit(deps, caller, all);
    },

    /** The tools that the caller manages: by default the registered ones, whatever their status. */
    async export(caller: Caller, filter: ToolFilter = {}) {
      const origin = filter.origin ?? ["registered"];
      const exported = (await tools(caller, { ...filter, origin })).filter(managedBy(caller));
      return exported.sort(byServerAndName).map((tool) => {
        const { metadata = {}, externalId } = catalog.record(tool) ?? {};
        const server = { name: tool.server, description: tool.serverDescription };
        return toolDocument(server, { definition: tool.definition, metadata, externalId });
      });
    },

    /** Makes a new version with an earlier one's content. On a synced tool, that is its overrides alone. */
    async rollback(caller: Caller, id: string, version: number, { ifMatch }: Precondition = {}) {
      const earlier = findVersion(await versions(caller, id), id, version);
      const next: Change["next"] = (stored) => ({
        ...stored,
        definition: stored.registered ? earlier.definition : stored.definition,
        metadata: earlier.metadata,
      });
      // An admin's rollback makes no restriction of what stays the same. Anyone else's keeps an admin's restrictions.
      return changeOne(caller, id, { next, ifMatch, named: caller.admin ? [] : undefined });
    },
  };
}
