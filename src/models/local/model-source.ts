/** Works out from the config which local model is meant, and where its files belong. */
import { join } from "node:path";
import type { LocalEmbeddings } from "../../config/config.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import { MAX_TOKENS } from "./protocol.js";

const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";
const DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9";
const QUANTIZED_FILE = "onnx/model_quantized.onnx";
const PINNED_SHA256 = new Map([
  [QUANTIZED_FILE, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"],
  ["tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"],
  ["tokenizer_config.json", "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3"],
]);

export const DEFAULT_EMBEDDINGS: LocalEmbeddings = {
  provider: "local",
  pooling: "mean",
  queryPrefix: "",
  documentPrefix: "",
};

export interface HubFile {
  repository: string;
  revision: string;
  /** Within the repository. */
  name: string;
  /** In the cache. */
  path: string;
  pinnedSha256: string | undefined;
}

export function modelSource(config: LocalEmbeddings, cacheDir: string) {
  const { pooling, queryPrefix, documentPrefix } = config;
  const repository = config.model ?? DEFAULT_MODEL;
  const revision = config.revision ?? (repository === DEFAULT_MODEL ? DEFAULT_REVISION : "main");
  const file = config.file ?? (repository === DEFAULT_MODEL ? QUANTIZED_FILE : "onnx/model.onnx");
  const fromHub = config.folder === undefined;
  const pinned = fromHub && repository === DEFAULT_MODEL && revision === DEFAULT_REVISION;
  const folder = config.folder ?? join(cacheDir, "models", repository, encodeURIComponent(revision));
  const label = config.folder ?? repository;
  const recipe = [fromHub ? revision : "", file, pooling, queryPrefix, documentPrefix, MAX_TOKENS];
  return {
    id: `local:${label}:${fingerprintText(JSON.stringify(recipe))}`,
    label,
    isDefaultModel: pinned && file === QUANTIZED_FILE && pooling === "mean" && !queryPrefix && !documentPrefix,
    latinOnly: fromHub && repository === DEFAULT_MODEL,
    folder,
    settings: {
      onnx: join(folder, file),
      tokenizer: join(folder, "tokenizer.json"),
      tokenizerConfig: join(folder, "tokenizer_config.json"),
      pooling,
    },
    // A model in the user's own folder has nothing to download.
    hubFiles: (fromHub ? ["tokenizer_config.json", "tokenizer.json", file] : []).map((name) => ({
      repository,
      revision,
      name,
      path: join(folder, name),
      pinnedSha256: pinned ? PINNED_SHA256.get(name) : undefined,
    })),
  };
}
