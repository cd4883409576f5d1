/** The gateway's end of the model's process. */
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { HelperProcess } from "../../lib/processes/helper-process.js";
import { DEFAULT_EMBEDDINGS, modelSource } from "./model-source.js";
import { type EncoderSettings, type Lane, MODEL_IDLE_MS, type ModelRequest, unpackVector } from "./protocol.js";

export class ModelProcess extends HelperProcess<ModelRequest, string[]> {
  /** Settles with a trial text, which shows that the model works and spares the first query the runtime's set-up. */
  readonly loaded = this.embed("query", ["ready"]);

  constructor(settings: EncoderSettings) {
    super({
      script: "models/local/model-main.js",
      args: [JSON.stringify(settings)],
      // The process makes little garbage, so a small young generation saves 12 MB at no cost in speed.
      execArgv: ["--max-semi-space-size=1"],
      idleMs: MODEL_IDLE_MS,
    });
  }

  async embed(lane: Lane, texts: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return (await this.request({ lane, texts }, signal)).map(unpackVector);
  }
}

let early: { settings: EncoderSettings; model: ModelProcess } | undefined;

/**
 * Launches the default model, if it has been downloaded, before the config is read. Loading it takes about as long as
 * loading the gateway, so the two can overlap. The embedder takes the process over if it is the model configured.
 */
export function launchModelEarly(cacheDir: string): void {
  const { settings, hubFiles } = modelSource(DEFAULT_EMBEDDINGS, cacheDir);
  if (!hubFiles.every(({ path }) => existsSync(path))) return;
  early = { settings, model: new ModelProcess(settings) };
  // A failure is reported by whoever takes the process over.
  early.model.loaded.catch(() => {});
}

export function takeEarlyModel(settings: EncoderSettings): ModelProcess | undefined {
  if (!early || !isDeepStrictEqual(early.settings, settings)) return undefined;
  const { model } = early;
  early = undefined;
  return model;
}

/** Ends the process that was launched early, unless it has been taken over. */
export function stopEarlyModel(): void {
  void early?.model.stop();
  early = undefined;
}
