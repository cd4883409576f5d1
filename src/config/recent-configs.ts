/** Gives the windows and commands of one process the same `Config` wherever a load would give an equal one. */
import { isDeepStrictEqual } from "node:util";
import type { Config } from "./config.js";
import { type InputCheck, recordInputs } from "./inputs.js";
import { configPath, type LoadConfigFile, loadConfig } from "./load.js";
import type { Environment } from "./location.js";
import { SecretReader } from "./secret-reader.js";

const MAX_CONFIGS = 4;

interface Load {
  config: Config;
  /** The path as it was given, what that means, and the working folder. */
  place: string;
  hasSameVariables(env: Environment): boolean;
  fileChecks: InputCheck[];
}

/** A terminal and an editor differ in many variables, so only those that are read count. */
function watchVariables(env: Environment) {
  const read = new Map<string, string | undefined>();
  let names: string[] | undefined;
  const note = (name: string | symbol) => read.set(String(name), env[String(name)]);
  const watched = new Proxy(env, {
    get: (_, name) => note(name) && Reflect.get(env, name),
    has: (_, name) => note(name) && Reflect.has(env, name),
    getOwnPropertyDescriptor: (_, name) => note(name) && Reflect.getOwnPropertyDescriptor(env, name),
    ownKeys: () => (names = Object.keys(env)),
  });
  const hasSameVariables = (other: Environment) =>
    [...read].every(([name, value]) => other[name] === value) &&
    (!names || isDeepStrictEqual(names, Object.keys(other)));
  return { watched, hasSameVariables };
}

async function hasSameFiles({ fileChecks }: Load): Promise<boolean> {
  for (const isSame of fileChecks) if (!(await isSame())) return false;
  return true;
}

export function recentConfigs(): LoadConfigFile {
  let loads: Load[] = [];

  return async (given, { env = process.env, cwd = process.cwd(), secretReader = new SecretReader(env) }) => {
    const place = `${given} ${configPath(given, { env, cwd })} ${cwd}`;
    const earlier = loads.find((load) => load.place === place && load.hasSameVariables(env));
    const keep = (...latest: Load[]) => {
      loads = [...latest, ...loads.filter((load) => load !== earlier)].slice(0, MAX_CONFIGS);
    };
    if (earlier && (await hasSameFiles(earlier))) {
      keep(earlier);
      return earlier.config;
    }

    const { watched, hasSameVariables } = watchVariables(env);
    let readsSecrets = false;
    const read: SecretReader["read"] = (...asked) => {
      readsSecrets = true;
      return secretReader.read(...asked);
    };
    const [config, fileChecks] = await recordInputs(() =>
      loadConfig(given, { env: watched, cwd, secretReader: { read } }),
    );
    // A vault may since have been locked, or have another value.
    if (!readsSecrets) keep({ config, place, hasSameVariables, fileChecks });
    return config;
  };
}
