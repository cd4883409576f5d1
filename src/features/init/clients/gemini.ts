import { dirname, join } from "node:path";
import { ownNames } from "../../../config/entries.js";
import type { JsonObject } from "../../../lib/json/values.js";
import { isWithin } from "../../../lib/paths.js";
import { isCheckedIn, listAt, objectAt, readRoot, realPath, textsUnder, toSection } from "../files.js";
import type { Client, ClientSettings } from "./client.js";

const DEFAULT_TIMEOUT_MS = 600_000;

async function readGeminiSettings(folder: string, switches: JsonObject): Promise<ClientSettings> {
  const file = join(folder, "settings.json");
  const root = await readRoot(file);
  const allowed = listAt(root, ["mcp", "allowed"]);
  const excludedTools = [...listAt(root, ["excludeTools"]), ...listAt(root, ["tools", "exclude"])];
  const rules = (await textsUnder(join(folder, "policies"), ".toml")).join("\n") + JSON.stringify(root.hooks ?? "");
  return {
    sections: [toSection(file, root, ["mcpServers"])],
    allowList: allowed.length > 0 ? { file, path: ["mcp", "allowed"], names: allowed } : undefined,
    whyOff(server) {
      if (listAt(root, ["mcp", "excluded"]).includes(server)) return 'it is in "mcp.excluded"';
      if (allowed.length > 0 && !allowed.includes(server)) return 'it is not in "mcp.allowed"';
      return objectAt(switches, [server.toLowerCase().trim()]).enabled === false ? "it is disabled" : undefined;
    },
    deniedTools: (server) => ownNames(excludedTools, server).filter((name) => !/__|\(/.test(name)),
    whyBound: (server) =>
      [`"${server}"`, `'${server}'`, `${server}__`, `mcp_${server}_`].some((mention) => rules.includes(mention))
        ? "a policy or a hook names it"
        : undefined,
  };
}

/** The rule for the nearest folder decides. */
function folderTrust(rules: JsonObject, folder: string): unknown {
  const covering = Object.entries(rules).filter(([path, rule]) =>
    isWithin(realPath(folder), realPath(rule === "TRUST_PARENT" ? dirname(path) : path)),
  );
  return covering.sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

export const gemini: Client = {
  id: "gemini",
  label: "Gemini CLI",
  reference: (variable) => `\${${variable}}`,
  extraKeys: ({ timeoutMs }) => (timeoutMs > DEFAULT_TIMEOUT_MS ? { timeout: timeoutMs } : {}),
  async read(home) {
    const own = join(process.env.GEMINI_CLI_HOME || home, ".gemini");
    const switches = await readRoot(join(own, "mcp-server-enablement.json"));
    const user = await readGeminiSettings(own, switches);

    async function project(folder: string): Promise<ClientSettings> {
      const scope = await readGeminiSettings(join(folder, ".gemini"), switches);
      const trust = folderTrust(await readRoot(join(own, "trustedFolders.json")), folder);
      const isOwn = trust !== undefined || !(await isCheckedIn(join(folder, ".gemini", "settings.json")));
      const approval = trust === "DO_NOT_TRUST" ? "refused" : isOwn ? "approved" : "undecided";
      return {
        ...scope,
        sections: scope.sections.map((section) => ({ ...section, inProject: true, approval: () => approval })),
        whyOff: (server) => scope.whyOff?.(server) ?? (scope.allowList ? undefined : user.whyOff?.(server)),
        deniedTools: (server) => [user, scope].flatMap(({ deniedTools }) => deniedTools?.(server) ?? []),
        whyBound: (server) => scope.whyBound?.(server) ?? user.whyBound?.(server),
      };
    }

    return { user, project };
  },
};
