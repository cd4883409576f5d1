import { createHash, randomUUID } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../../lib/errors.js";
import { modelUnavailable } from "../failures.js";
import type { HubFile } from "./model-source.js";

const PARTIAL = ".partial";
const ABANDONED_MS = 10 * 60_000;

/** A file with no pinned hash is held to the one that it had when it was downloaded. */
const hashPath = (file: HubFile) => `${file.path}.sha256`;

/** Each writer has its own partial file and renames it, so no lock is needed and a reader never sees half a file. */
export async function storeFile(file: HubFile, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = `${file.path}.${randomUUID()}${PARTIAL}`;
  try {
    await mkdir(dirname(file.path), { recursive: true });
    await removeAbandoned(dirname(file.path));
    await writeFile(partial, chunks);
    const sha256 = await sha256Of(partial);
    if (!file.pinnedSha256) await writeFile(hashPath(file), sha256);
    else if (sha256 !== file.pinnedSha256) throw new Error("its SHA-256 is not the pinned one");
    await rename(partial, file.path).catch(async (error) => {
      // Windows won't replace a file that another process has just stored and is loading.
      if (!(await isIntact(file))) throw error;
    });
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw modelUnavailable(
      `Could not save the model ${file.repository}: ${messageOf(error)}.`,
      "Set TOOLCADDY_CACHE_DIR to a folder that is writable and has room.",
    );
  } finally {
    await rm(partial, { force: true }).catch(() => {});
  }
}

export async function isIntact(file: HubFile): Promise<boolean> {
  try {
    return (await sha256Of(file.path)) === (file.pinnedSha256 ?? (await readFile(hashPath(file), "utf8")));
  } catch {
    return false;
  }
}

/** Reads through one buffer: a stream would leave a model's worth of garbage in the gateway's memory. */
async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(1 << 20);
  const handle = await open(path);
  try {
    for (;;) {
      const { bytesRead } = await handle.read(buffer);
      if (bytesRead === 0) return hash.digest("hex");
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await handle.close();
  }
}

/** Clears what killed downloads left. A live one writes to its file far more often than this. */
async function removeAbandoned(folder: string): Promise<void> {
  const partials = (await readdir(folder)).filter((name) => name.endsWith(PARTIAL)).map((name) => join(folder, name));
  await Promise.allSettled(
    partials.map(async (path) => {
      if (Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS) await rm(path);
    }),
  );
}
