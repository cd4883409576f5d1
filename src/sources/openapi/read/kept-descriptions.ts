/** The folder in which parsed descriptions are kept. */
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../../../lib/time.js";

/** Other configs may share the folder, so only age tells that a server has gone. One still in use is parsed again. */
const KEPT_DAYS = 30;

export const descriptionsFolder = (dataDir: string) => join(dataDir, "descriptions");

/** Never rejects: a file that can't be deleted only takes room. */
export async function pruneDescriptions(dataDir: string): Promise<void> {
  const folder = descriptionsFolder(dataDir);
  async function pruneFile(name: string): Promise<void> {
    const file = join(folder, name);
    if (Date.now() - (await stat(file)).mtimeMs > KEPT_DAYS * DAY_MS) await rm(file);
  }
  await Promise.allSettled((await readdir(folder).catch(() => [])).map(pruneFile));
}
