/** Paths that still work when a desktop app starts the gateway, with no shell's set-up behind it. */
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { isSamePath, realPath } from "./files.js";

/** What npx and `npm run` put on the PATH for one command. */
const PASSING_FOLDER = /node_modules[\\/]\.bin$|node-gyp-bin$/;
/** fnm gives each shell a link of its own. */
const SHELL_LINK = /fnm_multishells/;

export const isInPackageCache = (file: string) => /[\\/](_npx|dlx(-\w+)?|bunx-[^\\/]+)[\\/]/.test(file);

export function lastingPath(): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), dirname(process.execPath)]
    .filter((folder) => isAbsolute(folder) && !PASSING_FOLDER.test(folder))
    .map((folder) => (SHELL_LINK.test(folder) ? realPath(folder) : folder));
  return [...new Set(folders)].join(delimiter);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, path = lastingPath()): string | undefined {
  const needsEnding = process.platform === "win32" && !/\.(exe|cmd|bat|com)$/i.test(name);
  const endings = needsEnding ? (process.env.PATHEXT ?? ".EXE;.CMD").toLowerCase().split(";") : [""];
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))).find(isProgram);
}

/** A link on the PATH outlives an upgrade, where the real file is in a folder named for its version. */
export function nodeProgram(): string {
  const onPath = findProgram("node");
  return onPath && isSamePath(onPath, process.execPath) ? onPath : process.execPath;
}
