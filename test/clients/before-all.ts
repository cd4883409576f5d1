// Installs the real clients, once for each set of versions. Nothing but npm runs outside the namespaces.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { bundleServers } from "../support/before-all.js";
import { isolated, whyNotIsolated } from "./namespaces.js";

const VERSIONS = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.4",
  "@google/gemini-cli": "0.72.0",
  "opencode-ai": "1.19.5",
};

/** These scripts link the platform's binary into place. One also runs it, so they are isolated as the clients are. */
const INSTALL_SCRIPTS = ["@anthropic-ai/claude-code/install.cjs", "opencode-ai/postinstall.mjs"];

const run = promisify(execFile);

async function installClients(cache, scratch) {
  const manifest = JSON.stringify({ private: true, dependencies: VERSIONS });
  const folder = join(cache, createHash("sha256").update(manifest).digest("hex").slice(0, 12));
  const finished = join(folder, "installed");
  if (!existsSync(finished)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), manifest);
    await run("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]);
    const env = { PATH: process.env.PATH, HOME: scratch };
    for (const script of INSTALL_SCRIPTS)
      await run(...isolated(process.execPath, join(folder, "node_modules", script)), { cwd: folder, env });
    writeFileSync(finished, "");
  }
  return join(folder, "node_modules", ".bin");
}

export default async function beforeAll() {
  const why = whyNotIsolated();
  if (why !== undefined) {
    console.warn(`Skipping the real clients' tests, which need Linux namespaces, \`unshare\` and \`ip\`: ${why}`);
    return;
  }
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "toolcaddy-")));
  const cache = process.env.TEST_CLIENTS_CACHE ?? scratch;
  const [programs] = await Promise.all([installClients(cache, scratch), bundleServers(scratch)]);
  process.env.TEST_SCRATCH = scratch;
  process.env.TEST_CLIENT_PROGRAMS = programs;
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
