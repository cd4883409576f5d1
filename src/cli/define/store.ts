import type { Command } from "commander";
import { lazily } from "../lazily.js";
import { nonEmpty } from "../option-values.js";

export function defineStore(program: Command): void {
  const store = program.command("store").description("back up or restore the store, or move it to PostgreSQL");
  const backups = () => import("../commands/store-backup.js");
  store
    .command("backup")
    .description("write a consistent copy of the SQLite store, also while gateways run")
    .argument("<file>", "a new file", nonEmpty)
    .action(lazily(async () => ({ run: (await backups()).runBackup })));
  store
    .command("restore")
    .description("replace the SQLite store with a backup, once the gateways are stopped")
    .argument("<file>", "a file that store backup made", nonEmpty)
    .action(lazily(async () => ({ run: (await backups()).runRestore })));
  store
    .command("copy")
    .description("copy everything from the data folder's SQLite file to the config's database_url")
    .option("--from-workspace <name>", "the workspace to copy (default: the one that this config had)", nonEmpty)
    .action(lazily(() => import("../commands/store-copy.js")));
}
