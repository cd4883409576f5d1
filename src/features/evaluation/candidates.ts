import { buildTool } from "../../catalog/build-tool.js";
import type { Tool } from "../../domain/tool.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { JudgedTool } from "./data-set.js";

/** The tools that an evaluation searches, by the id that its queries and its report use. */
export type Candidates = ReadonlyMap<string, Tool>;

/** The tools as a gateway would hold them had their servers listed them. No server lists a `category`. */
export function candidatesFrom(judged: readonly JudgedTool[]): Candidates {
  const descriptions = new Map(judged.flatMap((tool) => (tool.serverDescription ? [[tool.server, tool]] : [])));
  return new Map(
    judged.map(({ id, server, serverDescription: _about, category: _category, ...definition }) => {
      const owner = { name: server, description: descriptions.get(server)?.serverDescription ?? undefined };
      return [id, buildTool(owner, { definition, fingerprint: fingerprintJson(definition) })];
    }),
  );
}

/** Those that a gateway would index. */
export function searchable(candidates: Candidates): Tool[] {
  return [...candidates.values()].filter(({ status }) => status === "active");
}

/** The other ways in which a query may write each tool. */
export function aliasesOf(candidates: Candidates): Map<string, string> {
  return new Map(
    [...candidates].flatMap(([id, tool]) =>
      [`${tool.server}/${tool.name}`, tool.id, tool.alias ?? tool.id].map((label) => [label, id] as const),
    ),
  );
}
