/** Makes this process the one that a data folder's windows find, unless another got there first. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, linkSync, mkdtempSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { makeRecordsFolder, type ProcessRecord, readRecord, recordFile, recordsFolder, survey } from "./records.js";

/** macOS allows 103 bytes, and Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH = 100;
const TEMPORARY_PREFIX = "toolcaddy-socket-";
const isWindows = process.platform === "win32";

const random = (bytes: number) => randomBytes(bytes).toString("hex");

function newAddress(dataDir: string): string {
  if (isWindows) return `\\\\.\\pipe\\toolcaddy-${random(16)}`;
  const name = `${random(4)}.sock`;
  const fits = (folder: string) => Buffer.byteLength(join(folder, name)) <= MAX_SOCKET_PATH;
  if (fits(recordsFolder(dataDir))) return join(recordsFolder(dataDir), name);
  const parent = fits(join(tmpdir(), `${TEMPORARY_PREFIX}XXXXXX`)) ? tmpdir() : "/tmp";
  return join(mkdtempSync(join(parent, TEMPORARY_PREFIX)), name);
}

export function newRecord(dataDir: string): ProcessRecord {
  makeRecordsFolder(dataDir);
  return { address: newAddress(dataDir), commandProof: random(32), processProof: random(32) };
}

function removeSocket(address = ""): void {
  if (!address.endsWith(".sock")) return;
  try {
    rmSync(address, { force: true });
    if (basename(dirname(address)).startsWith(TEMPORARY_PREFIX)) rmdirSync(dirname(address));
  } catch {
    // A leftover does no harm, as no address is used twice.
  }
}

/** A link appears whole, and fails if its name is taken. So of the processes that want a number, exactly one gets it. */
function claim(file: string, record: ProcessRecord): boolean {
  const draft = `${file}.${random(4)}`;
  try {
    writeFileSync(draft, JSON.stringify(record), { mode: 0o600 });
    linkSync(draft, file);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Listens, and publishes the record. Resolves to the function that withdraws it, or to undefined if a process with
 * this identity is already running. It listens first, so a record whose address refuses a connection is always stale.
 */
export async function publish(server: Server, dataDir: string, record: ProcessRecord, identity: string) {
  process.once("exit", () => removeSocket(record.address));
  await once(server.listen(record.address), "listening");
  if (!isWindows) chmodSync(record.address, 0o600);
  for (;;) {
    const { numbers, running, stale } = await survey(dataDir);
    for (const { channel } of running) channel.socket.destroy();
    if (running.some(({ welcome }) => welcome.identity === identity)) return undefined;
    const number = Math.max(0, ...numbers) + 1;
    if (!claim(recordFile(dataDir, number), record)) continue;
    for (const old of stale) {
      removeSocket(readRecord(dataDir, old)?.address);
      rmSync(recordFile(dataDir, old), { force: true });
    }
    return () => {
      server.close();
      // The folder may have been emptied meanwhile, and the number given to another process.
      if (readRecord(dataDir, number)?.address === record.address) rmSync(recordFile(dataDir, number), { force: true });
    };
  }
}
