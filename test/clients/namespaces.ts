import { spawnSync } from "node:child_process";

/**
 * The program and arguments that run a command with only a loopback network, where it sees only its own processes.
 * The shell stays as the first process, to reap orphans. When it ends, the kernel ends all the others.
 */
export const isolated = (...command) => [
  "unshare",
  [
    ...["--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"],
    ...["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"; exit $?', "sh"],
    ...command,
  ],
];

/** Why this machine can't isolate a command, or nothing if it can. */
export function whyNotIsolated() {
  const { status, error, stderr } = spawnSync(...isolated("true"), { encoding: "utf8" });
  if (status !== 0) return error?.message ?? stderr.trim();
}
