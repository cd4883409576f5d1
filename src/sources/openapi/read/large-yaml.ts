/**
 * YAML parses several times slower than JSON, so a large document is parsed in a thread, and kept in the data folder.
 * It is kept in V8's format, since JSON can't hold what aliases share, or a schema that holds itself.
 */
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { deserialize } from "node:v8";
import { Worker } from "node:worker_threads";
import { buildId } from "../../../lib/version.js";
import { descriptionsFolder } from "./kept-descriptions.js";

const sha256 = (text: string) => createHash("sha256").update(text).digest();

async function parseInThread(text: string): Promise<Uint8Array> {
  const script = createRequire(import.meta.url).resolve("#dist/sources/openapi/read/yaml-worker.js");
  const [serialised] = await once(new Worker(script, { workerData: text, env: {}, execArgv: [] }), "message");
  return serialised;
}

/** Rejects unless the file starts with this digest, and this version of Node can read the rest. */
async function readKept(file: string, digest: Buffer): Promise<unknown> {
  const kept = await readFile(file);
  if (!digest.equals(kept.subarray(0, digest.length))) throw new Error("The document has changed.");
  return deserialize(kept.subarray(digest.length));
}

/** A folder that can't be written only costs another parse. */
async function keep(file: string, parts: Uint8Array[]): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, parts, { mode: 0o600 });
    await rename(draft, file);
  } catch {
    await rm(draft, { force: true }).catch(() => {});
  }
}

/** There is one file for each address, so that a document's old versions don't pile up. */
export function parseLargeYaml(text: string, address: string, dataDir: string): Promise<unknown> {
  const file = join(descriptionsFolder(dataDir), sha256(address).toString("hex"));
  const digest = sha256(`${buildId()}\n${text}`);
  return readKept(file, digest).catch(async () => {
    const serialised = await parseInThread(text);
    await keep(file, [digest, serialised]);
    return deserialize(serialised);
  });
}
