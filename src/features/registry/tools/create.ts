import type { Config, ServerConfig, ServerList } from "../../../config/config.js";
import { type Caller, requireRegistrar } from "../../../domain/caller.js";
import { toolId } from "../../../domain/ids.js";
import { forEachInSlices } from "../../../lib/async.js";
import { GatewayError } from "../../../lib/errors.js";
import { isJsonObject } from "../../../lib/json/values.js";
import { LIMITS } from "../../../lib/limits.js";
import type { SourceChange } from "../../../store/registry/write.js";
import type { Store } from "../../../store/store.js";
import { serverAs } from "../servers/registrar-rules.js";
import type { ToolRegistry } from "./api.js";
import type { createCommit, Edit } from "./commit.js";
import { invalidRequest, readDocument } from "./document.js";
import { requireManager, screenText } from "./write-checks.js";

interface CreateDeps {
  config: Config;
  store: Pick<Store, "registry">;
  servers: ServerList;
  commit: ReturnType<typeof createCommit>;
}

interface Host {
  description?: string;
  count: number;
  blame: NonNullable<Edit["blame"]>;
}

const NOTHING_CHANGED = "Nothing was changed.";

function blamer(document: unknown, index: number, alone: boolean): Host["blame"] {
  return ({ code, message, hint, details }) => {
    const name = isJsonObject(document) && typeof document.name === "string" && document.name.slice(0, 100);
    const place = alone ? "" : `tools[${index}]${name ? ` (${JSON.stringify(name)})` : ""}: `;
    return new GatewayError(code, place + message, {
      hint: alone ? hint : [NOTHING_CHANGED, hint].join(" ").trim(),
      details: { ...details, index },
    });
  };
}

const taken = (name: string, by: string) =>
  new GatewayError("conflict", `The name ${JSON.stringify(name)} belongs to ${by}.`, {
    hint: "Register under another server name. To change one of that server's tools, PUT overrides on it.",
  });

function checkHost(caller: Caller, name: string, server: ServerConfig | undefined): void {
  requireRegistrar(caller, name);
  if (server && server.origin !== "api") throw taken(name, "a configured server");
  requireManager(caller, name, server);
}

export function toolCreator({ config, servers, store, commit }: CreateDeps): ToolRegistry["create"] {
  /** A server is made by its first tool. */
  async function sourcesFor(caller: Caller, hosts: ReadonlyMap<string, Host>): Promise<SourceChange[]> {
    const stored = await store.registry.sources([...hosts.keys()]);
    const held = await store.registry.restrictions(
      [...hosts.keys()].map((source) => ({ kind: "server", source, id: "" })),
    );
    return [...hosts].map(([name, { description, blame }], at) => {
      const before = stored.get(name);
      const entry = before?.entry;
      if (entry && entry.type !== "rest") throw blame(taken(name, "a server that lists its own tools"));
      // Another node's config may have it, and its history is not for just anyone.
      if (before?.origin === "config" && !entry && !caller.admin) throw blame(taken(name, "a configured server"));
      const kept = entry ?? serverAs(caller, { type: "rest" }, undefined, { terms: held[at] ?? {} });
      return { name, before, entry: { ...kept, ...(description !== undefined && { description }) } };
    });
  }

  return async (caller, documents, { replace = false, alongside } = {}) => {
    const hosts = new Map<string, Host>();
    const positions = new Map<string, number>();
    const edits: Edit[] = [];

    function admit(document: unknown, index: number, blame: Host["blame"]): void {
      const { server, serverDescription, content } = readDocument(document);
      if (!hosts.has(server)) checkHost(caller, server, servers.get(server));
      const host = hosts.get(server) ?? { count: 0, blame };
      hosts.set(server, host);
      if (++host.count > LIMITS.toolsPerServer)
        throw invalidRequest(`A server has at most ${LIMITS.toolsPerServer} tools.`);
      if (serverDescription !== undefined && serverDescription !== host.description) {
        if (host.description !== undefined) throw invalidRequest("serverDescription: an earlier tool gives another.");
        if (serverDescription !== servers.get(server)?.description) screenText(caller, { serverDescription }, config);
        host.description = serverDescription;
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
      edits.push({ id, server, registered: true, next, blame });
    }

      await forEachInSlices(documents, (document, index) => {
        const blame = blamer(document, index, documents.length === 1);
        try {
          admit(document, index, blame);
        } catch (error) {
          throw error instanceof GatewayError ? blame(error) : error;
        }
      });
      return commit(caller, edits, { sourcesFor: () => sourcesFor(caller, hosts), alongside });
  };
}
