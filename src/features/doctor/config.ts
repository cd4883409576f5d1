import { realpath } from "node:fs/promises";
import type { Config } from "../../config/config.js";
import { parseDocument, readConfigText } from "../../config/document.js";
import { configPath, loadConfig, readConfig, readSettings } from "../../config/load.js";
import { locateConfig } from "../../config/location.js";
import { type Check, checksAbout } from "./check.js";

const { ok, warning, failure } = checksAbout("config", "file");
const MEND = "Correct the file at that place. docs/configuration.md lists every key.";

export interface ConfigReading {
  checks: Check[];
  /** With a fault, what is left of it without the bad settings, if anything. */
  config?: Config;
  /** It loads as it is. */
  sound: boolean;
  /** Top-level keys that were left out. */
  dropped: string[];
}

const warningsOf = ({ warnings }: Config) => warnings.map((text) => warning(text, MEND));

/** A load stops at the first bad setting. Trying each alone finds them all, and leaves the servers to be checked. */
async function salvage(path: string): Promise<ConfigReading> {
  const document = await parseDocument(path, await readConfigText(path));
  const origin = locateConfig(path, process.env, process.cwd());
  const checks: Check[] = [];
  const dropped: string[] = [];
  for (const [key, value] of Object.entries(document.root)) {
    try {
      readSettings({ ...document, root: { [key]: value } }, origin, []);
    } catch (error) {
      checks.push(failure(error, MEND));
      dropped.push(key);
    }
  }
  const root = Object.fromEntries(Object.entries(document.root).filter(([key]) => !dropped.includes(key)));
  const config = await readConfig({ ...document, root }, { path, file: await realpath(path) });
  return { checks: [...checks, ...warningsOf(config)], config, sound: false, dropped };
}

export async function checkConfig(given: string | undefined): Promise<ConfigReading> {
  const path = configPath(given);
  try {
    const config = await loadConfig(given);
    const found = config.file
      ? ok(`${config.file} is valid.`)
      : warning(`There is no config file at ${path}.`, "Run toolcaddy init, or give --config FILE.");
    return { checks: [found, ...warningsOf(config)], config, sound: true, dropped: [] };
  } catch (error) {
    return salvage(path).catch(() => ({ checks: [failure(error, MEND)], sound: false, dropped: [] }));
  }
}
