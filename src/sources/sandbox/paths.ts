/** Real paths and symbolic links, which decide what a mount exposes. */
import { lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, parse, sep } from "node:path";
import { isWithin } from "../../lib/paths.js";

export interface Symlink {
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
