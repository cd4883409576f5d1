import { stat } from "node:fs/promises";
import { asGatewayError } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import type { Config } from "./config.js";
import { configPath, type LoadOptions, loadConfig } from "./load.js";
import { SecretReader } from "./secret-reader.js";

const POLL_MS = 300;

/** Follows a config file by polling, which alone sees a rename, a rewrite and a changed link on every system. */
export class ConfigWatch {
  readonly #given: string | undefined;
  readonly #path: string;
  readonly #options: LoadOptions;
  /** The state of the file that was last read, whether or not it was valid. */
  #lastRead: string | undefined;

  constructor(given: string | undefined, { env, cwd }: LoadOptions = {}) {
    this.#given = given;
    this.#options = { env, cwd, secretReader: new SecretReader(env) };
    this.#path = configPath(given, this.#options);
  }

  async load(): Promise<Config> {
    this.#lastRead = await this.#stamp();
    return loadConfig(this.#given, this.#options);
  }

  /** Gives each valid new config to `onChange`. Returns the function that stops following. */
  follow(onChange: (config: Config) => unknown, log: Log): () => void {
    let seen = this.#lastRead;
    let lastFault: string | undefined;
    let stopped = false;

    const poll = async () => {
      const [before, now] = [seen, await this.#stamp()];
      seen = now;
      // Half of a TOML file can be valid, so a file is read only when two polls find it unchanged.
      if (now === this.#lastRead || now !== before) return;
      const outcome = await loadConfig(this.#path, this.#options).catch(asGatewayError);
      if (now !== (await this.#stamp()) || stopped) return;
      this.#lastRead = now;
      const fault = outcome instanceof Error ? outcome.message : undefined;
      if (fault && fault !== lastFault) log.warn(`${fault} The last good config stays in use.`);
      lastFault = fault;
      if (!(outcome instanceof Error)) await onChange(outcome);
    };
    const timer = setTimeout(async () => {
      await poll().catch((error: unknown) => log.warn(`Could not reload the config: ${asGatewayError(error).message}`));
      if (!stopped) timer.refresh();
    }, POLL_MS).unref();

    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }

  #stamp(): Promise<string> {
    return stat(this.#path, { bigint: true }).then(
      ({ dev, ino, size, mtimeNs, ctimeNs }) => [dev, ino, size, mtimeNs, ctimeNs].join(),
      () => "missing",
    );
  }
}
