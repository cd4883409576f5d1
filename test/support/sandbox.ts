import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { cacheDir } from "../../src/config/location.js";
import { ownerCaller } from "../../src/domain/caller.js";
import { silentLog } from "../../src/lib/log.js";
import { FIXTURE_SERVER, openTestGateway } from "./in-process.js";
import { newDatabaseNow } from "./postgres.js";
import { serverFile } from "./server-files.js";

export const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
/** Every sandbox then has a database, and tests that reach into the SQLite file skip. */
export const ON_POSTGRES = process.env.TEST_STORE === "postgres";
export const CLI = fromRoot("dist/cli/main.js");

/** An entry for one of the reference servers: everything, filesystem or memory. */
export function referenceServer(name, ...args) {
  return {
    command: process.execPath,
    args: [serverFile(name), ...args],
  };
}

export const tool = (name, rest = {}) => ({ name, inputSchema: { type: "object" }, ...rest });

function replaceFile(path, text) {
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

export function isAlive(pid) {
  if (!Number.isInteger(pid)) throw new Error("There is no process id. Put `ownProcess: true` in the server's script.");
  try {
    process.kill(pid, 0);
    // An orphan that has exited stays visible until something reaps it.
    return !existsSync(`/proc/${pid}/stat`) || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A temporary home, config and data folder for one test. All that it starts ends with the test. */
export function sandbox() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "toolcaddy-")));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const configFile = join(home, "config.json");
  const dataDir = join(home, "data");
  const files = join(home, "files");
  mkdirSync(files);
  const store = ON_POSTGRES ? { database_url: newDatabaseNow(), workspace: configFile } : {};

  return {
    home,
    configFile,
    dataDir,
    /** The folder that the filesystem server may use. */
    files,

    /** For a command. The model's cache is shared, so that it is downloaded once. */
    env: {
      ...process.env,
      HOME: home,
      USERPROFILE: home,
      TOOLCADDY_CONFIG: configFile,
      TOOLCADDY_DATA_DIR: dataDir,
      TOOLCADDY_CACHE_DIR: cacheDir(),
    },

    referenceServers: () => ({
      files: referenceServer("filesystem", files),
      memory: { ...referenceServer("memory"), env: { MEMORY_FILE_PATH: join(home, "memory.jsonl") } },
      everything: referenceServer("everything"),
    }),

    /** A scripted server: see scripted-server.mjs. With `ownProcess` in its script, it is always a real process. */
    fixture(name, script) {
      const file = join(home, `${encodeURIComponent(name)}.script.json`);
      const rewrite = (next) => replaceFile(file, JSON.stringify({ ownProcess: script.ownProcess, ...next }));
      const lines = () =>
        existsSync(`${file}.log`) ? readFileSync(`${file}.log`, "utf8").split("\n").slice(0, -1) : [];
      const received = (method) =>
        lines()
          .map((line) => JSON.parse(line))
          .filter((message) => message.method === method);
      rewrite(script);
      return {
        entry: { command: process.execPath, args: [FIXTURE_SERVER, file] },
        rewrite,
        received,
        launches: () => received("launched").map((message) => message.params),
      };
    },

    /** Search is by keyword unless the config names `embeddings`; `{}` is the real default model. */
    writeConfig: (config) =>
      replaceFile(
        configFile,
        JSON.stringify({ embeddings: "none", ...(!config?.database_url && store), ...config }, null, 2),
      ),

    /** A gateway in this process. */
    async open(config = undefined, options = {}) {
      if (config) this.writeConfig(config);
      const gateway = await openTestGateway({
        config: await loadConfig(configFile),
        dataDir,
        log: silentLog,
        ...options,
      });
      onTestFinished(() => gateway.close());
      return gateway;
    },
  };
}

export const owner = ownerCaller("library");

/** Calls a tool on a gateway in this process, and gives its result. */
export const callOn = async (gateway, name, args = {}, rest = {}) =>
  (await gateway.call(owner, { name, arguments: args, ...rest })).result;

export const idsOn = (gateway) => gateway.catalog.view(owner).tools.map(({ id }) => id);
