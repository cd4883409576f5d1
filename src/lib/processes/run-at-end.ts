import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Its input ends when the gateway does, however that ends. */
const WAITER = `trap '' HUP INT TERM; read -r line; exec "$@"`;

const endOf = (child: ChildProcess) =>
  new Promise<void>((resolve) => {
    child.on("error", () => resolve()).on("exit", () => resolve());
    child.unref();
  });

/** Runs a command when the function returned is called or, except on Windows, when this process ends first. */
export function runAtEnd(command: string, args: string[], env: NodeJS.ProcessEnv): () => Promise<void> {
  const options = { env, detached: true, windowsHide: true };
  if (process.platform === "win32") return () => endOf(spawn(command, args, { ...options, stdio: "ignore" }));
  const waiter = spawn("/bin/sh", ["-c", WAITER, "toolcaddy-cleanup", command, ...args], {
    ...options,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = endOf(waiter);
  const pipe = waiter.stdin as Socket | null;
  pipe?.on("error", () => {}).unref();
  return () => {
    pipe?.end();
    return ended;
  };
}
