/** What a sandbox mounts, and how the gateway's own files are hidden in it. */
import { lstatSync, readlinkSync, realpathSync, statSync, watch } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, sep } from "node:path";
import { defaultConfigFile, resolveDataDir } from "../../config/location.js";
import type { SandboxConfig } from "../../config/sandbox.js";
import { isWithin } from "../../lib/paths.js";
import { sandboxError } from "./plan.js";

interface Symlink {
  path: string;
  target: string;
}

export const isWithinAny = (path: string, folders: readonly string[]) => folders.some((one) => isWithin(path, one));

/** Undefined for a path that doesn't exist or can't be reached. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string) => realPath(path) !== undefined && statSync(path).isDirectory();

/** The folders above a path, nearest first. */
export function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

/** Each symbolic link that is followed on the way to a path that exists. */
export function linksTo(path: string): Symlink[] {
  let reached = parse(path).root;
  const links: Symlink[] = [];
  for (const name of path.slice(reached.length).split(sep)) {
    const next = join(reached, name);
    if (lstatSync(next).isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ path: next, target }, ...linksTo(isAbsolute(target) ? target : reached + sep + target));
    }
    reached = realpathSync.native(next);
  }
  return links;
}

export interface Mount {
  /** Has no links in it. */
  path: string;
  kind: "read" | "write" | "empty_folder" | "empty_file";
}

/** Shared by every gateway in the process, so that no server can read any gateway's files. */
const gatewayPaths = new Set<string>();

export function hideFromSandboxes(...paths: (string | undefined)[]): void {
  for (const path of paths) if (path) gatewayPaths.add(path);
}

export function hiddenPaths(): string[] {
  const all = [...gatewayPaths, resolveDataDir(), dirname(defaultConfigFile())];
  return [...new Set(all.flatMap((path) => realPath(path) ?? []))];
}

/** A server could have made such a link, to be given whatever it points at on its next start. */
export const linkInWritable = (path: string, writable: readonly string[]) =>
  linksTo(path).find((link) => isWithinAny(link.path, writable));

/** The folders that the config names, each with the path that it was named by. */
export function namedMounts({ writable, readable }: SandboxConfig): (Mount & { named: string })[] {
  const hidden = hiddenPaths();
  const changeable = writable.flatMap((path) => realPath(path) ?? []);
  const mount = (kind: Mount["kind"]) => (named: string) => {
    const path = realPath(named);
    const refusal = (why: string) => sandboxError(`its sandbox names ${named}, which ${why}`);
    if (!path) throw refusal('does not exist. Create it, or take it out of "sandbox"');
    if (isWithinAny(path, hidden)) throw refusal("holds Toolcaddy's own data or config. Name another folder");
    if (linkInWritable(named, changeable))
      throw refusal("is reached by a link in a writable folder. Name its real path");
    return { path, kind, named };
  };
  return [...writable.map(mount("write")), ...readable.map(mount("read"))];
}

/** Adds empty mounts over the gateway's own files, and puts each mount after those that contain it. */
export function hidingGatewayFiles(mounts: readonly Mount[]): Mount[] {
  const all = [...mounts];
  const inOrder = () => all.sort((a, b) => a.path.length - b.path.length);
  for (const path of hiddenPaths().sort()) {
    const holder = inOrder().findLast((mount) => isWithin(path, mount.path));
    if (holder?.kind !== "read" && holder?.kind !== "write") continue;
    // A mount point can't be renamed, so the server can't move the folder aside and put a config of its own there.
    const between = ancestors(path).filter((folder) => folder !== holder.path && isWithin(folder, holder.path));
    if (holder.kind === "write") all.push(...between.map((folder): Mount => ({ path: folder, kind: "write" })));
    all.push({ path, kind: isFolder(path) ? "empty_folder" : "empty_file" });
  }
  return inOrder();
}

export const mountPaths = (mounts: readonly Mount[], ...kinds: Mount["kind"][]) =>
  mounts.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);

/** Editors save by renaming a new file over the old. Returns the function that stops watching. */
export function onReplaced(files: readonly string[], listener: (file: string) => void): () => void {
  const watchers = files.map((file) =>
    watch(dirname(file), { persistent: false }, (event, name) => {
      if (event === "rename" && name === basename(file)) listener(file);
    }).on("error", () => listener(file)),
  );
  return () => {
    for (const watcher of watchers) watcher.close();
  };
}
