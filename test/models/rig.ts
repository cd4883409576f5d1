import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { cacheDir } from "../../src/config/location.js";
import { silentLog } from "../../src/lib/log.js";
import { createEmbedder } from "../../src/models/create-embedder.js";
import { modelSource } from "../../src/models/local/model-source.js";

export const LOCAL = { provider: "local", pooling: "mean", queryPrefix: "", documentPrefix: "" };
export const realModelFolder = modelSource(LOCAL, cacheDir()).folder;

export function open(config = {}, options = {}) {
  const embedder = createEmbedder({ ...LOCAL, ...config }, { cacheDir: cacheDir(), log: silentLog, ...options });
  onTestFinished(() => embedder.close());
  return embedder;
}

export async function cacheRealModel() {
  const embedder = createEmbedder(LOCAL, { cacheDir: cacheDir(), log: silentLog });
  await embedder.prepare();
  await embedder.close();
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "toolcaddy-models-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export function letAMinutePass() {
  vi.setSystemTime(Date.now() + 60_000);
}

export const cosine = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
