import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadConfig } from "../../config/load.js";
import { GatewayError } from "../../lib/errors.js";
import { backUp, restore } from "../../store/copy/backup.js";
import { describeLocation } from "../../store/open.js";
import type { GlobalOptions } from "../session.js";
import { dataFolder, io } from "../surroundings.js";
import { printJson, printLines } from "../terminal/output.js";
import { oneLine } from "../terminal/text.js";

/** Neither command opens a gateway, which a damaged store would stop. */
async function placesOf(options: GlobalOptions, file: string) {
  if ((await loadConfig(options.config, io())).databaseUrl) {
    throw new GatewayError("request_invalid", "The store is in PostgreSQL, and this command is for the SQLite file.", {
      hint: 'Use "pg_dump --schema toolcaddy --format custom" and pg_restore, and keep TOOLCADDY_ENCRYPTION_KEY safe too.',
    });
  }
  const dataDir = dataFolder(options.dataDir);
  return { store: describeLocation(dataDir), backup: resolve(file), keyFile: join(dataDir, "encryption-key") };
}

export async function runBackup(options: GlobalOptions, file: string): Promise<void> {
  const { store, backup, keyFile } = await placesOf(options, file);
  await backUp(store, backup);
  const key = io().env.TOOLCADDY_ENCRYPTION_KEY ? "TOOLCADDY_ENCRYPTION_KEY" : existsSync(keyFile) ? keyFile : null;
  if (options.json) return printJson({ store, backup, key_source: key });
  const aboutKey = `Logins and registered credentials are encrypted with the key in ${key}, which is not in the backup. Keep it too.`;
  printLines([`Backed up ${store} to ${backup}.`, ...(key ? [aboutKey] : [])].map(oneLine));
}

export async function runRestore(options: GlobalOptions, file: string): Promise<void> {
  const { store, backup, keyFile } = await placesOf(options, file);
  const replaced = await restore(store, backup);
  if (options.json) return printJson({ store, backup, replaced: replaced ?? null });
  printLines(
    [
      `Restored ${store} from ${backup}.`,
      ...(replaced ? [`The store that it replaced is kept as ${replaced}.`] : []),
      "Tokens that were revoked since the backup work again, and later holds are gone: check both.",
      `Logins and registered credentials need the key that they were stored under, in ${keyFile} or TOOLCADDY_ENCRYPTION_KEY.`,
    ].map(oneLine),
  );
}
