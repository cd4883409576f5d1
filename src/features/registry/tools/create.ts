/** Registers new tools, and the servers that they name. */

import { type Caller, requireRegistrar } from "../../../domain/caller.js";
import { toolId } from "../../../domain/ids.js";
import { knownServerName } from "../../../domain/server-names.js";
import { forEachInSlices } from "../../../lib/async.js";
import { GatewayError } from "../../../lib/errors.js";
import { isJsonObject } from "../../../lib/json/values.js";
import { LIMITS } from "../../../lib/limits.js";
import type { RegistryWrite, SourceChange } from "../../../store/registry/write.js";
import { serverAs } from "../servers/registrar-rules.js";
import { type CommitDeps, commit, type Edit, type WrittenTool } from "./commit.js";
import { invalidRequest, readDocument, withPrefix } from "./document.js";
import { requireManager, scanText } from "./write-checks.js";

export type CreateOptions = Pick<RegistryWrite, "alongside"> & { replace?: boolean };

/** A server that gains tools in this write. */
interface TargetServer {
  description?: string;
  count: number;
  /** That of its first tool. */
  locate: NonNullable<Edit["locate"]>;
}

function locator(document: unknown, index: number, isOnlyTool: boolean): TargetServer["locate"] {
  return (error) => {
    if (isOnlyTool) return withPrefix(error, "", { index });
    const name = isJsonObject(document) && typeof document.name === "string" && document.name.slice(0, 100);
    const prefix = `tools[${index}]${name ? ` (${JSON.stringify(name)})` : ""}: `;
    return withPrefix(error, prefix, { index }, `Nothing was changed. ${error.hint ?? ""}`.trim());
  };
}

const taken = (name: string, by: string) =>
  new GatewayError("conflict", `The name ${JSON.stringify(name)} belongs to ${by}.`, {
    hint: "Register under another server name. To change one of that server's tools, PUT overrides on it.",
  });

/** A server is made by its first tool. */
async function planServers({ store }: CommitDeps, caller: Caller, targets: ReadonlyMap<string, TargetServer>) {
  const names = [...targets.keys()];
  const stored = await store.registry.sources(names);
  const terms = await store.registry.restrictions(names.map((source) => ({ kind: "server", source, id: "" })));
  return [...targets].map(([name, { description, locate }], at): SourceChange => {
    const before = stored.get(name);
    const entry = before?.entry;
    if (entry && entry.type !== "rest") throw locate(taken(name, "a server that lists its own tools"));
    // Another node's config may have this name, and only an admin may take over its history.
    if (before?.origin === "config" && !entry && !caller.admin) throw locate(taken(name, "a configured server"));
    const kept = entry ?? serverAs(caller, { type: "rest" }, undefined, { terms: terms[at] ?? {} });
    return { name, before, entry: { ...kept, ...(description !== undefined && { description }) } };
  });
}

export async function createTools(
  deps: CommitDeps,
  caller: Caller,
  documents: readonly unknown[],
  { replace = false, alongside }: CreateOptions = {},
): Promise<WrittenTool[]> {
  const targets = new Map<string, TargetServer>();
  const positions = new Map<string, number>();
  const edits: Edit[] = [];

  function add(document: unknown, index: number, locate: TargetServer["locate"]): void {
    const { server: given, serverDescription, content } = readDocument(document);
    const server = deps.servers.get(given) ? given : knownServerName(given, deps.servers.all());
    const existing = deps.servers.get(server);
    if (!targets.has(server)) {
      requireRegistrar(caller, server);
      if (existing && existing.origin !== "api") throw taken(server, "a configured server");
      requireManager(caller, server, existing);
    }
    const target = targets.get(server) ?? { count: 0, locate };
    targets.set(server, target);
    if (++target.count > LIMITS.toolsPerServer) {
      throw invalidRequest(`A server has at most ${LIMITS.toolsPerServer} tools.`);
    }
    if (serverDescription !== undefined && serverDescription !== target.description) {
      if (target.description !== undefined) throw invalidRequest("serverDescription: an earlier tool gives another.");
      if (serverDescription !== existing?.description) scanText(caller, { serverDescription }, deps.config);
      target.description = serverDescription;
    }
    const id = toolId(server, content.definition.name);
    if (positions.has(id)) throw invalidRequest(`It has the server and name of tools[${positions.get(id)}].`);
    positions.set(id, index);
    const next: Edit["next"] = (stored) => {
      if (replace || !stored?.listed || !stored.registered || stored.metadata.active === false) return content;
      throw new GatewayError("conflict", `${id} is already registered.`, {
        hint: "PUT to change it, or import with replace.",
        details: { tool_id: id },
      });
    };
    edits.push({ id, server, registered: true, next, locate });
  }

  await forEachInSlices(documents, (document, index) => {
    const locate = locator(document, index, documents.length === 1);
    try {
      add(document, index, locate);
    } catch (error) {
      throw error instanceof GatewayError ? locate(error) : error;
    }
  });
  return commit(deps, caller, edits, { planServers: () => planServers(deps, caller, targets), alongside });
}
