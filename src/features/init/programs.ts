/** Paths that still work when a desktop app starts the gateway, with no shell's set-up behind it. */

import { delimiter, dirname, isAbsolute } from "node:path";
import { findProgram } from "../../lib/paths.js";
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

/** A link on the PATH outlives an upgrade, where the real file is in a folder named for its version. */
export function nodeProgram(): string {
  const onPath = findProgram("node", lastingPath());
  return onPath && isSamePath(onPath, process.execPath) ? onPath : process.execPath;
}
