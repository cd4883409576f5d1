import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import { PassThrough, type Writable } from "node:stream";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import type { StdioEndpoint } from "../../config/endpoints.js";
import { LAUNCHED_BY_GATEWAY } from "../../config/own-entry.js";
import { settlesWithin } from "../../lib/async.js";
import { messageOf, type Symptom } from "../../lib/errors.js";
import { processTree } from "../../lib/processes/process-tree.js";
import { errorSymptom } from "../failures.js";
import { inBubblewrap } from "../sandbox/bubblewrap.js";
import { inContainer } from "../sandbox/container.js";
import { onReplaced } from "../sandbox/mounts.js";
import type { LaunchPlan } from "../sandbox/plan.js";

/** Beyond the SDK's set: what launchers such as npx and uvx, and servers that open a browser, need to work. */
const INHERITED =
  /^(TMPDIR|TMP|TZ|LANG|LC_\w+|XDG_\w+|DISPLAY|WAYLAND_DISPLAY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|(HTTPS?|NO)_PROXY|PATHEXT|COMSPEC|WINDIR|PROGRAMDATA)$/i;

/** A server's own `env` over a small safe base. The gateway's other variables may be another service's secrets. */
export function childEnvironment(own: Record<string, string>): Record<string, string> {
  const base = getDefaultEnvironment();
  for (const [name, value] of Object.entries(process.env)) {
    // A proxy's URL can hold a password.
    if (value !== undefined && INHERITED.test(name) && !/\/\/[^/]*@|:[^/]*@/.test(value)) base[name] = value;
  }
  if (process.platform === "win32") {
    // Names ignore case there, and with two spellings of one name the wrong one may win.
    const ownNames = new Set(Object.keys(own).map((name) => name.toUpperCase()));
    for (const name of Object.keys(base)) if (ownNames.has(name.toUpperCase())) delete base[name];
  }
  return { ...base, [LAUNCHED_BY_GATEWAY]: "1", ...own };
}

/** How long each step of a stop gets: the end of stdin, then SIGTERM. Clients give the gateway itself two seconds. */
const STOP_STEP_MS = 500;
/** The time that descendants get to exit after the server has. They may hold its pipes, and have last words. */
const DRAIN_MS = 250;
const SURVEY_WAIT_MS = 200;
/** A clean-up that takes longer goes on by itself. */
const CLEAN_UP_WAIT_MS = 500;
const FIRST_WORDS = 1_000;

export interface Exit {
  /** Such as "exited with status 1". */
  how: string;
  symptom?: Symptom;
}

export interface ServerProcess {
  readonly child: Pick<ChildProcessWithoutNullStreams, "pid" | "stdin" | "stdout" | "stderr">;
  /** Resolves once its output is read. */
  readonly ended: Promise<Exit>;
  /** Ends the server and all that it started. */
  stop(): Promise<void>;
}

const notStarted = (why: string, symptom?: Symptom): Exit => ({ how: `could not start: ${why}`, symptom });

function launchFault(error: NodeJS.ErrnoException, { command, cwd }: LaunchPlan): Exit {
  if (cwd !== undefined && !existsSync(cwd)) return notStarted(`its folder ${cwd} does not exist`, "folder_missing");
  if (error.code === "ENOENT") return notStarted(`the command "${command}" was not found`, "command_missing");
  if (error.code === "EACCES")
    return notStarted(`the command "${command}" is not executable`, "command_not_executable");
  return notStarted(error.message);
}

/** The one place where a server's process is started. One whose sandbox can't be made is not started at all. */
export function launch(endpoint: StdioEndpoint): ServerProcess {
  const { command, args, cwd, env, sandbox } = endpoint;
  if (!sandbox) return start({ command, args, cwd, env: childEnvironment(env) });
  let plan: LaunchPlan | undefined;
  try {
    const base = childEnvironment({});
    plan = sandbox.type === "bubblewrap" ? inBubblewrap(endpoint, sandbox, base) : inContainer(endpoint, sandbox, base);
    return startSandboxed(plan);
  } catch (error) {
    void plan?.cleanUp?.();
    const child = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
    return { child, ended: Promise.resolve(notStarted(messageOf(error), errorSymptom(error))), stop: async () => {} };
  }
}

function startSandboxed(plan: LaunchPlan): ServerProcess {
  let uncovered: Exit | undefined;
  let firstWords = "";
  let answered = false;
  const stopWatching = onReplaced(plan.coveredFiles ?? [], (file) => {
    uncovered = { how: `was stopped, as ${file} was replaced and its sandbox no longer hid it` };
    server.kill();
  });
  let server: ReturnType<typeof start>;
  try {
    server = start(plan);
  } catch (error) {
    stopWatching();
    throw error;
  }
  const { child } = server;
  child.stderr.on("data", (text) => {
    if (firstWords.length < FIRST_WORDS) firstWords += text;
  });
  child.stdout.once("resume", () => child.stdout.once("data", () => (answered = true)));
  const ended = server.ended.then(async (ending) => {
    stopWatching();
    if (plan.cleanUp) await settlesWithin(plan.cleanUp(), CLEAN_UP_WAIT_MS);
    const fault = answered ? undefined : plan.explainExit?.(child.exitCode, firstWords);
    return uncovered ?? (fault ? notStarted(fault.message, fault.symptom) : ending);
  });
  return { child, ended, stop: async () => void (await Promise.all([server.stop(), ended])) };
}

function start(plan: LaunchPlan) {
  const child = spawn(plan.command, plan.args, {
    cwd: plan.cwd,
    env: plan.env,
    stdio: plan.privateInput === undefined ? "pipe" : ["pipe", "pipe", "pipe", "pipe"],
    // A process group of its own, because launchers such as npx and sh don't pass signals on.
    detached: process.platform !== "win32",
    windowsHide: true,
  }) as ChildProcessWithoutNullStreams;
  (child.stdio[3] as Writable | undefined)?.on("error", () => {}).end(plan.privateInput);
  const running = () => child.exitCode === null && child.signalCode === null;
  const tree = child.pid === undefined ? undefined : processTree(child.pid, running);
  // Not "data", which would start the flow before the transport listens.
  child.stdout.once("resume", () => child.stdout.on("data", () => tree?.noteActivity()));

  const drained = new Promise((resolve) => child.once("close", resolve));
  const ended = new Promise<Exit>((resolve) => {
    child.on("error", (error) => resolve(launchFault(error, plan)));
    child.once("exit", async (status, signal) => {
      tree?.signal("SIGTERM");
      await settlesWithin(drained, DRAIN_MS);
      tree?.end();
      resolve({ how: signal ? `was ended by ${signal}` : `exited with status ${status}` });
    });
  });

  async function stop(): Promise<void> {
    if (tree && running() && child.stdout.readable) await settlesWithin(tree.findDescendants(), SURVEY_WAIT_MS);
    child.stdin.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (await settlesWithin(ended, STOP_STEP_MS)) break;
      tree?.signal(signal);
    }
    await ended;
    child.stdout.destroy();
    child.stderr.destroy();
  }

  let stopping: Promise<void> | undefined;
  return { child, ended, stop: () => (stopping ??= stop()), kill: () => tree?.signal("SIGKILL") };
}
