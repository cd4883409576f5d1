import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { E2E, startInProcess, within } from "./in-process.js";
import { CLI, fromRoot, referenceServer } from "./sandbox.js";
import { serverFile } from "./server-files.js";

function outputMatching(pattern, { stdout, stderr }, exited) {
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [stdout, stderr]) {
      stream.on("data", (chunk) => {
        output = (output + chunk).slice(-10_000);
        if (pattern.test(output)) resolve(pattern.exec(output));
      });
    }
    exited.then(() => reject(new Error(`It exited early: ${output}`)));
  });
}

/** Starts a Node program for the length of the test, and waits for its output to match. */
export async function startUntil(args, env, pattern) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const exited = once(child, "exit");
  const kill = async (signal = "SIGTERM") => {
    child.kill(signal);
    await exited;
  };
  onTestFinished(() => kill());
  return { match: await outputMatching(pattern, child, exited), kill, child };
}

async function startOnPort(args, port, path) {
  const { match, kill } = await startUntil(args, { PORT: String(port) }, /^port (\d+)$/m);
  return { port: Number(match[1]), url: `http://127.0.0.1:${match[1]}${path}`, kill };
}

/** The reference server-everything, over `streamableHttp` or `sse`. */
export function startEverything(transport, port = 0) {
  const preload = pathToFileURL(fromRoot("test/support/loopback-only.mjs")).href;
  const args = ["--import", preload, ...referenceServer("everything", transport).args];
  return startOnPort(args, port, transport === "sse" ? "/sse" : "/mcp");
}

export const modernServer = { command: process.execPath, args: [serverFile("modern")] };
export const startModern = (port = 0) => startOnPort(modernServer.args, port, "/mcp");

export const talkingServer = (era, name) => ({
  command: process.execPath,
  args: [serverFile("talking"), era, name],
});
export const startTalking = (name) => startOnPort(talkingServer("modern", name).args, 0, "/mcp");

export const ADMIN_TOKEN = "a-token-for-tests-only";

/** `toolcaddy serve --http`: in this process, except in an end-to-end test, which also gets the `child`. */
export async function startHttpGateway(box) {
  const env = { ...box.env, TOOLCADDY_ADMIN_TOKEN: ADMIN_TOKEN };
  const args = ["serve", "--http", "--port", "0"];
  const address = /http:\/\/127\.0\.0\.1:\d+/;
  if (E2E) {
    const { match, ...rest } = await startUntil([CLI, ...args], env, address);
    return { url: match[0], ...rest };
  }
  const [url] = await within({ env }, () => {
    const command = startInProcess({ env }, args);
    return outputMatching(address, command, command.ended);
  });
  return { url };
}
