// Starting Node is most of what a test would cost, so commands and scripted servers run in the test's own process,
// and all gateways share one tokenizer and one model. End-to-end tests start real commands and servers instead.
import { readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { onTestFinished } from "vitest";
import { runCommand } from "../../src/cli/program.js";
import { cacheDir } from "../../src/config/location.js";
import { openGateway } from "../../src/gateway.js";
import { silentLog } from "../../src/lib/log.js";
import { createEmbedder } from "../../src/models/create-embedder.js";
import { DEFAULT_EMBEDDINGS } from "../../src/models/local/model-source.js";
import { childEnvironment, launch } from "../../src/sources/mcp/launch.js";
import { serveScript } from "./scripted-server.mjs";

export const E2E = process.env.TEST_E2E === "1";
export const FIXTURE_SERVER = fileURLToPath(new URL("fixture-server.mjs", import.meta.url));

const pipes = () => ({ stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() });

/** Runs a scripted server over streams. Any other server, and one whose script says `ownProcess`, is launched. */
function launchServer(endpoint, host) {
  const [program, file] = endpoint.args;
  const isScripted = endpoint.command === process.execPath && program === FIXTURE_SERVER && !endpoint.sandbox;
  if (E2E || !isScripted || JSON.parse(readFileSync(file, "utf8")).ownProcess) return launch(endpoint, host);

  const child = pipes();
  const exited = new AbortController();
  const exit = (status) => exited.abort(status);
  const ended = new Promise((resolve) => {
    exited.signal.addEventListener("abort", async () => {
      child.stdout.end();
      child.stderr.end();
      await nextTurn();
      resolve({ how: `exited with status ${exited.signal.reason}` });
    });
  });
  serveScript(file, { ...child, env: childEnvironment(host, endpoint.env), exit, signal: exited.signal });
  return {
    child,
    ended,
    async stop() {
      // As a process would, it reads what was written before the end.
      await nextTurn();
      exit(0);
      await ended;
    },
  };
}

/** The real tokenizer, without the process that a gateway keeps it in. */
const tokenizer = {
  async count(texts) {
    const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
    return texts.map((text) => countTokens(text, { disallowedSpecial: new Set() }));
  },
  async close() {},
};

const MODEL_CACHE = cacheDir();

/** The real default model, which a gateway can't close. Its process ends with this one. */
const sharedModel = new Proxy(createEmbedder(DEFAULT_EMBEDDINGS, { cacheDir: MODEL_CACHE, log: silentLog }), {
  get: (model, key) => (key === "close" ? async () => {} : (model[key]?.bind?.(model) ?? model[key])),
});

export function openTestGateway(options, open = openGateway) {
  const usesDefaultModel =
    cacheDir() === MODEL_CACHE && isDeepStrictEqual(options.config.embeddings, DEFAULT_EMBEDDINGS);
  return open({ launchServer, tokenizer, embedder: usesDefaultModel ? sharedModel : undefined, ...options });
}

function moveTo({ env, cwd }) {
  for (const name of Object.keys({ ...process.env, ...env })) {
    if (env[name] === undefined) delete process.env[name];
    else process.env[name] = env[name];
  }
  process.chdir(cwd);
}

let visitors = 0;
let original;

/** Below the command line, code reads the process's own variables and folder. So they are the command's meanwhile. */
export async function within({ env, cwd = process.cwd() }, work) {
  if (visitors++ === 0) original = { env: { ...process.env }, cwd: process.cwd() };
  moveTo({ env, cwd });
  try {
    return await work();
  } finally {
    if (--visitors === 0) moveTo(original);
  }
}

/** Starts `toolcaddy` for the length of the test. Call it `within` the same place. `ended` gives the exit status. */
export function startInProcess({ env, cwd = process.cwd() }, args) {
  const streams = pipes();
  const stopper = new AbortController();
  const surroundings = { ...streams, env, cwd, signal: stopper.signal, openGateway: openTestGateway };
  const ended = runCommand(args, surroundings).finally(() => {
    streams.stdout.end();
    streams.stderr.end();
  });
  onTestFinished(async () => {
    stopper.abort("SIGINT");
    await ended;
  });
  return { ...streams, ended };
}
