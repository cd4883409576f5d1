/** The scout's thread: for each batch of definitions, in order, it says which are clean. */
import { parentPort } from "node:worker_threads";
import type { JsonObject } from "../../lib/json/values.js";
import { scanDefinition } from "./scan.js";

parentPort?.on("message", (batch: JsonObject[]) => {
  parentPort?.postMessage(batch.map((definition) => scanDefinition(definition).length === 0));
});
