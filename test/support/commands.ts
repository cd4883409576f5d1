import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { E2E, startInProcess, within } from "./in-process.js";
import { CLI } from "./sandbox.js";

const placeOf = (box, env) => ({ cwd: box.cwd, env: { ...box.env, COLUMNS: undefined, ...env } });

/** Starts the built command as a real process. `output` grows as it writes, and `ended` resolves when it has exited. */
export function start(box, args, env = {}) {
  const child = spawn(process.execPath, [CLI, ...args], placeOf(box, env));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  return { child, output, ended };
}

/** Runs a command to its end: in this process, except in an end-to-end test. */
export function run(box, args, { env = {}, input = "", ownProcess = E2E } = {}) {
  if (ownProcess) {
    const { child, ended } = start(box, args, env);
    child.stdin.end(input);
    return ended;
  }
  const place = placeOf(box, env);
  return within(place, async () => {
    const command = startInProcess(place, args);
    command.stdin.end(input);
    const [status, stdout, stderr] = await Promise.all([command.ended, text(command.stdout), text(command.stderr)]);
    return { status, stdout, stderr };
  });
}

export async function runJson(box, args, options = {}) {
  const result = await run(box, [...args, "--json"], options);
  return { ...result, json: JSON.parse(result.stdout) };
}
