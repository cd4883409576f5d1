/** Questions about file paths: whether one is inside a folder, and where a command's program is. */
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, relative, resolve, sep } from "node:path";

/** Whether `path` is `folder` or lies below it. Symbolic links are not followed. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that a shell in `cwd` would run for a command. Without `cwd`, relative folders on the path are skipped. */
export function findProgram(command: string, searchPath = "", cwd?: string): string | undefined {
  const needsExtension = process.platform === "win32" && !/\.(exe|cmd|bat|com)$/i.test(command);
  const extensions = needsExtension ? (process.env.PATHEXT ?? ".EXE;.CMD").toLowerCase().split(";") : [""];
  const folders = isAbsolute(command) ? [sep] : command.includes("/") ? [cwd ?? ""] : searchPath.split(delimiter);
  return folders
    .filter((folder) => cwd !== undefined || isAbsolute(folder))
    .flatMap((folder) => extensions.map((extension) => resolve(cwd ?? "", folder, command + extension)))
    .find(isProgram);
}
