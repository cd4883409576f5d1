import { accessSync, constants, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";

export interface Symlink {
  path: string;
  target: string;
}

export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export const isWithinAny = (path: string, folders: readonly string[]) => folders.some((one) => isWithin(path, one));

/** Nothing, for a path that doesn't exist or can't be reached. */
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

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Where a shell in `cwd` would find the command. Without `cwd`, relative folders of the path are passed over. */
export function findProgram(command: string, searchPath = "", cwd?: string): string | undefined {
  const folders = command.includes("/") ? [cwd ?? ""] : searchPath.split(delimiter);
  const file = process.platform === "win32" ? `${command}.exe` : command;
  return folders
    .filter((folder) => cwd !== undefined || isAbsolute(folder))
    .map((folder) => resolve(cwd ?? "", folder, file))
    .find(isProgram);
}
