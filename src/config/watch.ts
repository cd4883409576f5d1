import { stat } from "node:fs/promises";
import { asGatewayError } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import type { Config } from "./config.js";
import { configPath, loadConfig } from "./load.js";
import { SecretReader } from "./secret-reader.js";

const POLL_MS = 300;

/** Follows a config file by polling, which alone sees a rename, a rewrite and a changed link on every system. */
export class ConfigWatch {
  private readonly path: string;
  private readonly options: Parameters<typeof loadConfig>[1];
  /** The state of the file that was last read, whether or not it was valid. */
  private read: string | undefined;

  constructor(
    private readonly given: string | undefined,
    { env, cwd }: Parameters<typeof loadConfig>[1] = {},
  ) {
    this.options = { env, cwd, secretReader: new SecretReader(env) };
    this.path = configPath(given, this.options);
  }

  async load(): Promise<Config> {
    this.read = await this.stamp();
    return loadConfig(this.given, this.options);
  }

  /** Gives each valid new config to `onChange`. Returns the function that stops following. */
  follow(onChange: (config: Config) => unknown, log: Log): () => void {
    let seen = this.read;
    let complaint: string | undefined;
    let stopped = false;

    const poll = async () => {
      const [before, now] = [seen, await this.stamp()];
      seen = now;
      // Half of a TOML file can be valid, so a file is read only once it has stood still.
      if (now === this.read || now !== before) return;
      const outcome = await loadConfig(this.path, this.options).catch(asGatewayError);
      if (now !== (await this.stamp()) || stopped) return;
      this.read = now;
      const fault = outcome instanceof Error ? outcome.message : undefined;
      if (fault && fault !== complaint) log.warn(`${fault} The last good config stays in use.`);
      complaint = fault;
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

  private stamp(): Promise<string> {
    return stat(this.path, { bigint: true }).then(
      ({ dev, ino, size, mtimeNs, ctimeNs }) => [dev, ino, size, mtimeNs, ctimeNs].join(),
      () => "missing",
    );
  }
}
