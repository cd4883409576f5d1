/** Ends servers' processes when the gateway ends, however it ends. The work is done by assets/reaper.sh. */
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";

const RESPAWN_MS = 1_000;
const PS_TIMEOUT_MS = 2_000;

const watched = new Set<number>();
let watcher: Socket | undefined;

let script: string | undefined;

/** The script is kept in memory, since an upgrade may remove its file while the gateway runs. */
function reaperArguments(mode: "watch" | "descendants" | "run-at-end", ...rest: string[]): string[] {
  script ??= readFileSync(createRequire(import.meta.url).resolve("#assets/reaper.sh"), "utf8");
  return ["-c", script, "toolcaddy-reaper", mode, ...rest];
}

const shellOptions = () => ({ cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` } });

function startWatcher(): Socket | undefined {
  // In a session of its own, it survives a signal to the gateway's whole group.
  const child = spawn("/bin/sh", reaperArguments("watch"), {
    ...shellOptions(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const pipe = (child.stdin ?? undefined) as Socket | undefined;
  const lost = () => {
    if (watcher !== pipe) return;
    watcher = undefined;
    setTimeout(tellWatcher, RESPAWN_MS).unref();
  };
  child.on("error", lost).on("exit", lost).unref();
  pipe?.on("error", lost).unref();
  return pipe;
}

function tellWatcher(): void {
  if (watched.size > 0) {
    watcher ??= startWatcher();
    watcher?.write(`${[...watched].join(" ")}\n`);
  } else {
    watcher?.end("\n");
    watcher = undefined;
  }
}

/** Has the group killed if this process ends first, even by SIGKILL. POSIX only. */
export function watchGroup(id: number): void {
  watched.add(id);
  tellWatcher();
}

export function unwatchGroup(id: number): void {
  if (watched.delete(id)) tellWatcher();
}

/** Finds the groups that descendants of these groups have made for themselves, as a launched browser does. */
export function descendantGroups(groups: number[]): Promise<number[]> {
  const args = reaperArguments("descendants", ...groups.map(String));
  return new Promise((resolve) => {
    execFile("/bin/sh", args, { ...shellOptions(), timeout: PS_TIMEOUT_MS }, (error, output) => {
      const ids = error ? [] : output.split("\n").map(Number);
      // To `kill`, 0 is the caller's own group and -1 is every process.
      resolve(ids.filter((id) => id > 1 && !groups.includes(id)));
    });
  });
}

const exited = (child: ChildProcess) =>
  new Promise<void>((resolve) => {
    child.on("error", () => resolve()).on("exit", () => resolve());
    child.unref();
  });

/** Runs a command when the function returned is called or, except on Windows, when this process ends first. */
export function runAtEnd(command: string, args: string[], env: NodeJS.ProcessEnv): () => Promise<void> {
  const options = { env, detached: true, windowsHide: true };
  if (process.platform === "win32") return () => exited(spawn(command, args, { ...options, stdio: "ignore" }));
  const waiter = spawn("/bin/sh", reaperArguments("run-at-end", command, ...args), {
    ...options,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = exited(waiter);
  const pipe = waiter.stdin as Socket | null;
  pipe?.on("error", () => {}).unref();
  return () => {
    pipe?.end();
    return ended;
  };
}
