// Real `toolcaddy serve --http` processes on one database. The bench uses this too, so it imports nothing of vitest.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cacheDir } from "../../src/config/location.js";

const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const NODES_TOKEN = "a-token-that-test-nodes-share";
const ENCRYPTION_KEY = "a-key-that-test-nodes-share-and-nobody-else";

/** One node, with a home, config file and data folder of its own. */
class GatewayNode {
  /** New with each start. */
  url = "";
  /** The end of what it has printed. */
  output = "";
  child;
  home = realpathSync(mkdtempSync(join(tmpdir(), "toolcaddy-node-")));
  env;

  constructor(config, env) {
    this.env = {
      ...process.env,
      HOME: this.home,
      USERPROFILE: this.home,
      TOOLCADDY_CONFIG: join(this.home, "config.json"),
      TOOLCADDY_DATA_DIR: join(this.home, "data"),
      TOOLCADDY_CACHE_DIR: cacheDir(),
      TOOLCADDY_ADMIN_TOKEN: NODES_TOKEN,
      TOOLCADDY_ENCRYPTION_KEY: ENCRYPTION_KEY,
      ...env,
    };
    writeFileSync(this.env.TOOLCADDY_CONFIG, JSON.stringify({ embeddings: "none", mcpServers: {}, ...config }));
  }

  /** Resolves when it listens. It may be started again after `kill`. */
  async start() {
    const child = spawn(process.execPath, [CLI, "serve", "--http", "--port", "0"], { env: this.env });
    this.child = child;
    this.output = "";
    this.url = await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (text) => {
          this.output = (this.output + text).slice(-10_000);
          const url = /Listening on (http:\/\/127\.0\.0\.1:\d+) /.exec(this.output)?.[1];
          if (url) resolve(url);
        });
      }
      child.on("close", () => reject(new Error(`The node exited early: ${this.output}`)));
    });
    return this;
  }

  async kill(signal = "SIGKILL") {
    const { child } = this;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }

  /** `path` starts at the root, as in `/api/v1/tools/discover`. The reply's body is parsed if it is JSON. */
  async request(method, path, body = undefined, token = NODES_TOKEN) {
    const response = await fetch(this.url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const { status, headers } = response;
    const text = await response.text();
    return { status, headers, body: text && headers.get("content-type")?.includes("json") ? JSON.parse(text) : text };
  }
}

/**
 * Starts nodes together, on the config's `database_url`. Search is by keyword unless it names `embeddings`.
 * Call `stop` at the end.
 */
export async function startNodes(count, config, env = {}) {
  const nodes = [];

  function add(ownConfig = config) {
    const node = new GatewayNode(ownConfig, env);
    nodes.push(node);
    return node.start();
  }

  async function stop() {
    await Promise.all(nodes.map((node) => node.kill()));
    for (const { home } of nodes) rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    await Promise.all(Array.from({ length: count }, () => add()));
  } catch (error) {
    await stop();
    throw error;
  }
  return { nodes, add, stop };
}
