import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { asGatewayError, type GatewayError } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import { onTick } from "../lib/tick.js";
import type { Config } from "./config.js";
import { configPath, type LoadConfigFile, type LoadOptions, loadConfig } from "./load.js";
import { scriptFiles } from "./saved-scripts.js";
import { SecretReader } from "./secret-reader.js";

/** Half of a TOML file can be valid, so a changed file is read only once it has stayed the same for this long. */
const SETTLE_MS = 300;

/** Follows a config file, and the files of its saved scripts, by polling, which alone sees a rename, a rewrite and a changed link on every system. */
export class ConfigWatch {
  readonly path: string;
  readonly options: LoadOptions;
  /** Why the file can't be used as it now is. The last good config stays in force meanwhile. */
  fault: GatewayError | undefined;
  readonly #given: string | undefined;
  readonly #load: LoadConfigFile;
  #scriptFiles: string[] = [];
  /** The state of the files when they were last read, whether or not they were valid. */
  #lastRead: string | undefined;
  #lastGood: Config | undefined;
  #follower: { onChange(config: Config): unknown; log: Log } | undefined;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(given: string | undefined, { env, cwd }: LoadOptions = {}, load: LoadConfigFile = loadConfig) {
    this.#load = load;
    this.#given = given;
    this.options = { env, cwd, secretReader: new SecretReader(env) };
    this.path = configPath(given, this.options);
  }

  async load(): Promise<Config> {
    this.#lastRead = this.#stamp();
    this.#lastGood = await this.#load(this.#given, this.options);
    this.#watchScriptsOf(this.#lastGood);
    return this.#lastGood;
  }

  /** Gives each valid new config to `onChange`. Returns the function that stops following. */
  follow(onChange: (config: Config) => unknown, log: Log): () => void {
    this.#follower = { onChange, log };
    let reloading = false;
    const stopPolling = onTick(async () => {
      if (reloading || this.#stamp() === this.#lastRead) return;
      reloading = true;
      await this.readNow().catch((error: unknown) =>
        log.warn(`Could not reload the config: ${asGatewayError(error).message}`),
      );
      reloading = false;
    });

    return () => {
      this.#follower = undefined;
      stopPolling();
    };
  }

  /**
   * Takes up a change without waiting for the next poll. The entry of `server` is read again even if the file is the
   * same, since what it refers to may not be, such as its `envFile`.
   */
  readNow(server?: string): Promise<void> {
    const reading = this.#reading.then(() => this.#read(server));
    this.#reading = reading.catch(() => {});
    return reading;
  }

  async #read(server: string | undefined): Promise<void> {
    const now = this.#stamp();
    const hasChanged = now !== this.#lastRead;
    if (hasChanged) await delay(SETTLE_MS, undefined, { ref: false });
    else if (server === undefined || !this.#lastGood?.file) return;
    if (now !== this.#stamp() || !this.#follower) return;
    const outcome = await this.#load(this.path, this.options).catch(asGatewayError);
    if (now !== this.#stamp() || !this.#follower) return;
    this.#lastRead = now;
    const { onChange, log } = this.#follower;
    const earlier = this.fault;
    this.fault = outcome instanceof Error ? outcome : undefined;
    if (outcome instanceof Error) {
      if (outcome.message !== earlier?.message) log.warn(`${outcome.message} The last good config stays in use.`);
      return;
    }
    // One server's restart must not replace another, whose `envFile` may have changed too.
    const kept = hasChanged || earlier ? [] : (this.#lastGood?.servers.filter(({ name }) => name !== server) ?? []);
    const servers = outcome.servers.map((fresh) => kept.find(({ name }) => name === fresh.name) ?? fresh);
    this.#lastGood = Object.freeze({ ...outcome, servers: Object.freeze(servers) });
    this.#watchScriptsOf(outcome);
    await onChange(this.#lastGood);
  }

  #watchScriptsOf(config: Config): void {
    const [ofConfig] = this.#lastRead?.split("\n") ?? [];
    this.#scriptFiles = scriptFiles(config);
    this.#lastRead = [ofConfig, ...this.#scriptFiles.map(fileStamp)].join("\n");
  }

  #stamp(): string {
    return [this.path, ...this.#scriptFiles].map(fileStamp).join("\n");
  }
}

/** Synchronous, since handing the call to another thread would wake the process twice more at each poll. */
function fileStamp(path: string): string {
  try {
    const { dev, ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    return [dev, ino, size, mtimeNs, ctimeNs].join();
  } catch {
    return "missing";
  }
}
