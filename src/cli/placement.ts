/** Decides where a command runs, before anything that could parse it properly has been loaded. */
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { resolveDataDir } from "../config/location.js";
import type { Target } from "../daemon/client.js";
import { relay } from "../daemon/relay.js";
import type { CommandStreams } from "../daemon/server.js";
import type { Surroundings } from "./invocation.js";

/** The options that `serve` may have and still run in the shared process. Any other keeps it in its own. */
const WITH_VALUE = /^--(config|data-dir|profile|server)(?:=(.*))?$/s;
/** Such as `/dev/fd/63`, which only this process can open. */
const OWN_FILE = /^\/(dev|proc)\//;

function readArguments(argv: string[]) {
  const words: string[] = [];
  const options: Record<string, string> = {};
  for (const rest = [...argv]; rest.length > 0; ) {
    const argument = rest.shift() as string;
    const [, name, attached] = WITH_VALUE.exec(argument) ?? [];
    if (name) options[name] = attached ?? rest.shift() ?? "";
    else if (argument.startsWith("-")) return undefined;
    else words.push(argument);
  }
  return Object.values(options).every((value) => value.trim()) ? { words, options } : undefined;
}

type RunHere = (streams?: CommandStreams) => Promise<number>;

/** Runs a client's `serve` in the shared process, and any other command with `runHere`. */
export function runInPlace(argv: string[], io: Surroundings & CommandStreams, runHere: RunHere): Promise<number> {
  const { env, cwd } = io;
  const { words = [], options = {} } = readArguments(argv) ?? {};
  const isWindow = words.join(" ") === "serve" && !io.stdin.isTTY;
  if (!isWindow || OWN_FILE.test(options.config ?? env.TOOLCADDY_CONFIG ?? "")) return runHere();
  const target: Target = {
    dataDir: resolveDataDir(options["data-dir"], io),
    script: fileURLToPath(new URL("daemon-main.js", import.meta.url)),
    request: { argv, env, cwd },
  };
  // A relay does too little to gain from the optimising compiler, which would add to every window's memory.
  setFlagsFromString("--no-opt");
  return relay(target, io, (streams) => {
    setFlagsFromString("--opt");
    return runHere(streams);
  });
}
