import { type ChildProcess, execFile, spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Prints the process groups in `$groups`, and those of all their descendants. Without `ps` it prints just the former. */
const WITH_DESCENDANTS = `ps -A -o pid= -o ppid= -o pgid= | awk -v known="$groups" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (n = split(known, list, " "); n > 0; n--) ours[list[n]] = 1
    do {
      grew = 0
      for (pid in group) if ((parent[pid] in group) && (group[parent[pid]] in ours) && !(group[pid] in ours)) {
        ours[group[pid]] = 1; grew = 1
      }
    } while (grew)
    for (id in ours) print id
  }'`;

/**
 * Each line of input is the whole list of groups, and the input ends when the gateway does, however it ends. The groups
 * are frozen first, since a server that exits hides its children from `ps`. A group is dropped as soon as it is empty,
 * since its id may then be given to another.
 */
const WATCHER = `trap '' HUP INT TERM
signal() { left=; for id in $groups; do kill -s "$1" -- "-$id" && left="$left $id"; done; groups=$left; }
groups=
while read -r line; do groups=$line; done
signal STOP
[ -n "$groups" ] || exit 0
found=$(${WITH_DESCENDANTS})
groups=\${found:-$groups}
signal TERM
for turn in 1 2 3 4 5; do signal CONT; [ -n "$groups" ] || exit 0; sleep 0.1; done
signal KILL`;

const RESPAWN_MS = 1_000;
const PS_TIMEOUT_MS = 2_000;

const watched = new Set<number>();
let watcher: Socket | undefined;

const shellOptions = () => ({ cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` } });

function startWatcher(): Socket | undefined {
  // In a session of its own, it survives a signal to the gateway's whole group.
  const child = spawn("/bin/sh", ["-c", WATCHER, "toolcaddy-reaper"], {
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
  const script = `groups="${groups.join(" ")}"; ${WITH_DESCENDANTS}`;
  return new Promise((resolve) => {
    execFile("/bin/sh", ["-c", script], { ...shellOptions(), timeout: PS_TIMEOUT_MS }, (error, output) => {
      const ids = error ? [] : output.split("\n").map(Number);
      // To `kill`, 0 is the caller's own group and -1 is every process.
      resolve(ids.filter((id) => id > 1 && !groups.includes(id)));
    });
  });
}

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
