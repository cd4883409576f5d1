import type { Catalog } from "../../../catalog/catalog.js";
import type { CatalogView } from "../../../catalog/view.js";
import type { ServerList } from "../../../config/config.js";
import { type Caller, grantHint } from "../../../domain/caller.js";
import type { Tool } from "../../../domain/tool.js";
import { GatewayError } from "../../../lib/errors.js";
import { wildcardPattern } from "../../../lib/text.js";
import type { StoredTool, ToolContent } from "../../../store/registry/read.js";
import type { Precondition, ToolRegistry, WrittenTool } from "./api.js";
import { type CommitDeps, createCommit, type Edit } from "./commit.js";
import { toolCreator } from "./create.js";
import { readMetadata, toolDocument } from "./document.js";
import { countFacets, matcher, type ToolFilter } from "./filter.js";
import { checkPrecondition, keysNamedBy, revise } from "./revise.js";
import { isOpenTo, requireManager } from "./write-checks.js";

interface RegistryDeps extends CommitDeps {
  servers: ServerList;
  catalog: Catalog;
  view(caller: Caller): CatalogView;
}

const byServerAndName = (a: Tool, b: Tool) =>
  (a.server === b.server ? a.name < b.name : a.server < b.server) ? -1 : 1;

/** What an earlier holder of the server's name left is for admins. */
const scopeOf = (caller: Caller) => ({ withoutInherited: !caller.admin });

export function createToolRegistry(deps: RegistryDeps): ToolRegistry {
  const { config, servers, store, catalog, sync, view } = deps;
  const commit = createCommit(deps);
  const serverOf = ({ server }: Tool) => servers.get(server);

  function managedBy(caller: Caller): (tool: Tool) => boolean {
    if (caller.admin || !caller.mayRegister?.length) return () => caller.admin;
    const names = wildcardPattern(caller.mayRegister);
    return (tool) => {
      const server = serverOf(tool);
      return server !== undefined && names.test(server.name) && isOpenTo(caller, server);
    };
  }

  const originOf: ToolRegistry["originOf"] = (tool) => (serverOf(tool)?.hasRegisteredTools ? "registered" : "synced");

  function list(caller: Caller, filter: ToolFilter = {}): Tool[] {
    const [manages, matches] = [managedBy(caller), matcher(filter, originOf)];
    const own = (tool: Tool) => (manages(tool) ? tool : (view(caller).get(tool.id) ?? []));
    return catalog.snapshot().tools.flatMap(own).filter(matches);
  }

  function get(caller: Caller, id: string): Tool | undefined {
    const tool = catalog.snapshot().byName.get(id);
    return tool && managedBy(caller)(tool) ? tool : view(caller).get(id);
  }

  function unknownTool(caller: Caller, id: string): GatewayError {
    const nearest = view(caller).nearest(id);
    return new GatewayError("tool_unknown", `There is no tool "${id}".`, {
      hint:
        nearest.length > 0
          ? `Nearest ids: ${nearest.join(", ")}.`
          : (grantHint(caller) ?? "List the tools to see their ids."),
      details: { nearest },
    });
  }

  async function tools(caller: Caller, filter: ToolFilter = {}): Promise<Tool[]> {
    if (!filter.origin?.length || filter.origin.includes("synced")) await sync.waitForListings("inventory");
    return list(caller, filter);
  }

  async function awaitTool(caller: Caller, id: string): Promise<Tool> {
    await sync.waitForListings("inventory", () => get(caller, id) !== undefined);
    const tool = get(caller, id);
    if (!tool) throw unknownTool(caller, id);
    return tool;
  }

  function managed(caller: Caller, tool: Tool | undefined, id: string): Tool {
    if (!tool) throw unknownTool(caller, id);
    requireManager(caller, tool.server, serverOf(tool));
    return tool;
  }

  const awaitManaged = async (caller: Caller, id: string) => managed(caller, await awaitTool(caller, id), id);

  async function historyFor(caller: Caller, { id }: Tool) {
    const history = await store.registry.versions(id, scopeOf(caller));
    return history.map(({ inherited, ...version }) =>
      inherited && !caller.admin ? { ...version, author: undefined } : version,
    );
  }

  async function versionFor(caller: Caller, { id }: Tool, number: number) {
    const range = await store.registry.versionRange(id, scopeOf(caller));
    // PostgreSQL refuses to compare with a number that its column could not hold.
    const mayExist = range && Number.isInteger(number) && number >= range.first && number <= range.last;
    const found = mayExist && (await store.registry.version(id, number, scopeOf(caller)));
    if (found) return found;
    throw new GatewayError("not_found", `${id} has no version ${number}.`, {
      hint: range && `Its versions run from ${range.first} to ${range.last}.`,
    });
  }

  function editOf(
    caller: Caller,
    tool: Tool,
    next: (stored: StoredTool) => ToolContent,
    { ifMatch, named }: Precondition & Pick<Edit, "named">,
  ): Edit {
    const registered = originOf(tool) === "registered";
    return {
      id: tool.id,
      server: tool.server,
      registered,
      named,
      next(stored) {
        if (!stored?.listed || stored.registered !== registered) throw unknownTool(caller, tool.id);
        checkPrecondition(tool.id, stored.version, ifMatch);
        return next(stored);
      },
    };
  }

  const change = async (...terms: Parameters<typeof editOf>) =>
    (await commit(terms[0], [editOf(...terms)]))[0] as WrittenTool;

  return {
    list,
    tools,
    tool: awaitTool,
    facets: (caller, filter, most) => countFacets((each) => list(caller, each), filter, list(caller, filter), most),
    get,
    originOf,
    manages: (caller, tool) => managedBy(caller)(tool),
    currentVersion: (tool) => catalog.record(tool)?.version ?? 0,
    create: toolCreator({ config, servers, store, commit }),

    async update(caller, id, document, { ifMatch } = {}) {
      const tool = await awaitManaged(caller, id);
      return change(caller, tool, (stored) => revise(document, tool, stored), {
        ifMatch,
        named: keysNamedBy(document),
      });
    },

    async remove(caller, id, { ifMatch } = {}) {
      const deactivate = (stored: StoredTool) => ({ ...stored, metadata: { ...stored.metadata, active: false } });
      return change(caller, await awaitManaged(caller, id), deactivate, { ifMatch, named: ["active"] });
    },

    async editMetadata(caller, edits) {
      const all = [...edits].map(([id, edit]) => ({
        ...editOf(
          caller,
          managed(caller, get(caller, id), id),
          (stored) => ({
            ...stored,
            metadata: readMetadata(edit(structuredClone(stored.metadata))),
          }),
          { named: [] },
        ),
        blame: ({ code, message, hint, details }: GatewayError) =>
          new GatewayError(code, `${id}: ${message}`, { hint, details }),
      }));
      return commit(caller, all);
    },

    async export(caller, filter = {}) {
      const origin = filter.origin ?? ["registered"];
      const exported = (await tools(caller, { ...filter, origin })).filter(managedBy(caller));
      return exported.sort(byServerAndName).map((tool) => {
        const { metadata = {}, externalId } = catalog.record(tool) ?? {};
        const server = { name: tool.server, description: tool.serverDescription };
        return toolDocument(server, { definition: tool.definition, metadata, externalId });
      });
    },

    async versions(caller, id) {
      const tool = await awaitManaged(caller, id);
      const history = await historyFor(caller, tool);
      return history.map((version) => ({ ...version, document: toolDocument({ name: tool.server }, version) }));
    },

    async rollback(caller, id, version, { ifMatch } = {}) {
      const tool = await awaitManaged(caller, id);
      const earlier = await versionFor(caller, tool, version);
      const restore = (stored: StoredTool) => ({
        ...stored,
        definition: stored.registered ? earlier.definition : stored.definition,
        metadata: earlier.metadata,
      });
      // An admin who goes back does not adopt what stays the same. Anyone else's rollback keeps an admin's restrictions.
      return change(caller, tool, restore, { ifMatch, named: caller.admin ? [] : undefined });
    },
  };
}
