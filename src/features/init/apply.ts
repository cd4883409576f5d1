import { blankConfig, replaceFile } from "../../config/edit/file.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { byFile, withEdits } from "./edits.js";
import { readTextOrEmpty } from "./files.js";
import type { GatewayPaths } from "./gateway-entry.js";
import { backUp, readJournal, writeJournal } from "./journal.js";
import type { Plan } from "./plan.js";

/** Each file is recorded before it is replaced, so that a run that is cut short can be undone too. */
export async function apply(paths: GatewayPaths, { edits, memberships }: Plan): Promise<void> {
  const files = byFile(edits).map(([file, own]) => ({
    file,
    own,
    edited: (text: string) => withEdits(file, text.trim() ? text : blankConfig(file), own),
  }));
  // A conflict in the last file must stop the first from being written.
  for (const { file, edited } of files) await edited(await readTextOrEmpty(file));

  const { steps } = await readJournal(paths);
  for (const { file, own, edited } of files) {
    const record = async (text: string) => {
      const next = await edited(text);
      steps.push({ file, backup: await backUp(paths, file), left: fingerprintJson(next), edits: own });
      await writeJournal(paths, { steps, memberships });
      return next;
    };
    await replaceFile(file, record, file === paths.configFile ? { mode: 0o600 } : {});
  }
}
