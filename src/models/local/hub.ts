import { GatewayError } from "../../lib/errors.js";
import type { ProgressListener } from "../../lib/log.js";
import { modelUnavailable, rootCause } from "../failures.js";
import { storeFile } from "./model-cache.js";
import type { HubFile } from "./model-source.js";

const DEFAULT_STALL_SECONDS = 30;
const OTHER_WAYS = 'put the model\'s files in a folder and name it in "embeddings.folder"';

/** Fetches one file into the cache. The `HF_*` variables mean what they do to the Hub's own clients. */
export async function download(file: HubFile, signal: AbortSignal, onProgress: ProgressListener): Promise<void> {
  const { HF_HUB_OFFLINE = "", HF_HUB_DOWNLOAD_TIMEOUT } = process.env;
  if (/^(1|on|yes|true)$/i.test(HF_HUB_OFFLINE)) {
    throw modelUnavailable(
      `The model ${file.repository} is not in the cache, and HF_HUB_OFFLINE forbids a download.`,
      `Unset it for one run of "toolcaddy sync", or ${OTHER_WAYS}.`,
    );
  }
  const seconds = Number(HF_HUB_DOWNLOAD_TIMEOUT) || DEFAULT_STALL_SECONDS;
  const stall = new AbortController();
  const watchdog = setTimeout(() => stall.abort(new Error(`nothing arrived for ${seconds} s`)), seconds * 1000);

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const response = await request(file, AbortSignal.any([signal, stall.signal]));
    const total = Number(response.headers.get("content-length"));
    let done = 0;
    for await (const chunk of response.body ?? []) {
      watchdog.refresh();
      done += chunk.length;
      onProgress({ task: "download", label: `${file.repository}/${file.name}`, done, total: Math.max(done, total) });
      yield chunk;
    }
    watchdog.refresh();
  }

  try {
    await storeFile(file, chunks());
  } catch (error) {
    if (error instanceof GatewayError) throw error;
    throw failed(file, rootCause(error), `Check the network, set HF_ENDPOINT to a mirror, or ${OTHER_WAYS}.`);
  } finally {
    clearTimeout(watchdog);
    stall.abort();
  }
}

async function request(file: HubFile, signal: AbortSignal): Promise<Response> {
  const endpoint = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  // The default model is public, so a token could only do harm: an expired one is refused.
  const token = file.pinnedSha256 ? undefined : process.env.HF_TOKEN?.trim();
  const name = file.name.split("/").map(encodeURIComponent).join("/");
  const response = await fetch(`${endpoint}/${file.repository}/resolve/${encodeURIComponent(file.revision)}/${name}`, {
    // Without compression, Content-Length is the file's size.
    headers: { "accept-encoding": "identity", ...(token && { authorization: `Bearer ${token}` }) },
    signal,
  });
  if (!file.pinnedSha256 && [401, 403, 404].includes(response.status)) {
    throw failed(
      file,
      `HTTP ${response.status}`,
      'Check "model", "revision" and "file" under "embeddings". A private or gated model needs HF_TOKEN.',
    );
  }
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  if (response.headers.get("content-type")?.startsWith("text/html")) throw new Error("a web page came in its place");
  return response;
}

function failed(file: HubFile, cause: string, hint: string): GatewayError {
  return modelUnavailable(`Could not download ${file.name} of the model ${file.repository}: ${cause}.`, hint);
}
