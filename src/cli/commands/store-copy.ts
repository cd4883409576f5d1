import { loadConfig } from "../../config/load.js";
import { copyStore } from "../../features/workspace/copy-store.js";
import type { GlobalOptions } from "../session.js";
import { dataFolder, io } from "../surroundings.js";
import { printJson, printLines } from "../terminal/output.js";
import { facts, paragraphs, table } from "../terminal/table.js";
import { figure, oneLine } from "../terminal/text.js";

const placeOf = ({ store, workspace }: { store: string; workspace: string }) => `${store}, workspace ${workspace}`;

/** It opens no gateway, which would write to the workspace that must be empty. */
export async function run(options: GlobalOptions & { fromWorkspace?: string }): Promise<void> {
  const config = await loadConfig(options.config, io());
  const {
    keySource,
    otherWorkspaces: others,
    ...copied
  } = await copyStore(config, dataFolder(options.dataDir), options.fromWorkspace);
  if (options.json) return printJson({ ...copied, other_workspaces: others, key_source: keySource ?? null });
  printLines(
    paragraphs(
      facts({ From: placeOf(copied.from), To: placeOf(copied.to) }),
      table(Object.entries(copied.tables), [
        { heading: "TABLE", cell: ([name]) => name },
        { heading: "ROWS", cell: ([, rows]) => figure(rows), align: "right" },
      ]),
      [
        "The copy is complete, and the SQLite file is as it was.",
        ...(others.length > 0 ? [`These workspaces were not copied: ${others.map(oneLine).join(", ")}.`] : []),
        "The config file and the admin token are not in the store. Give every node that file, and TOOLCADDY_ADMIN_TOKEN.",
        ...(keySource ? [`On every node, set TOOLCADDY_ENCRYPTION_KEY to the key in ${oneLine(keySource)}.`] : []),
      ],
    ),
  );
}
