import type { GatewayPaths } from "../../features/init/gateway-entry.js";
import { backupFolder } from "../../features/init/journal.js";
import { undo } from "../../features/init/undo.js";
import { EXIT } from "../failure.js";
import { currentRun } from "../surroundings.js";
import { printJson, printLines } from "../terminal/output.js";
import { paragraphs } from "../terminal/table.js";
import { shown } from "./init-lines.js";

const OUTCOMES = {
  restored: "restored exactly",
  merged: "restored, keeping the changes made since",
  removed: "removed, as init made it",
  missing: "no longer there",
  failed: "not restored",
};

export async function runUndo(
  launch: GatewayPaths,
  { json, dryRun = false }: { json?: boolean; dryRun?: boolean },
): Promise<void> {
  const files = await undo(launch, dryRun);
  const has = (...outcomes: string[]) => files.some(({ outcome }) => outcomes.includes(outcome));
  if (has("failed")) currentRun().exitCode = EXIT.failed;
  if (json) return printJson({ dry_run: dryRun, files, backup_folder: backupFolder(launch) });
  if (files.length === 0)
    return printLines([shown(`There is nothing to undo: init has changed no file for ${launch.configFile}.`)]);
  const next = has("failed") ? "Mend that, and run toolcaddy init --undo again." : "Restart your clients to finish.";
  printLines(
    paragraphs(
      files.map(({ file, outcome, reason }) => shown(`${file}: ${OUTCOMES[outcome]}. ${reason ?? ""}`)),
      [
        dryRun ? "This was a dry run: nothing was written." : next,
        ...(has("merged", "missing", "failed")
          ? [shown(`The files as they were are in ${backupFolder(launch)}.`)]
          : []),
      ],
    ),
  );
}
