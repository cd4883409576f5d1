/** What a command must be able to read in order to run, worked out without running it. */
import { closeSync, existsSync, openSync, readdirSync, readSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { findProgram, isWithin } from "../../lib/paths.js";
import { ancestors, isFolder, isWithinAny, realPath } from "./mounts.js";

const SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /home/linuxbrew/.linuxbrew".split(" ");
/** Not all of /etc, where services keep their keys. */
const ETC_FILES =
  /^(alternatives|ld[.-].*|passwd|group|(nsswitch|resolv|host|gai)\.conf|hosts|services|protocols|localtime|timezone|os-release|mime\.types|fonts|ca-certificates|crypto-policies|java.*|python.*)$/;
const CERTIFICATES = ["ssl", "pki/tls"]
  .flatMap((folder) => ["certs", "cert.pem", "openssl.cnf"].map((name) => `${folder}/${name}`))
  .concat("pki/ca-trust");
/** Not the whole prefix: ~/.local and ~/.cargo hold credentials too. */
const INSTALLATION = ["bin", "lib", "lib64", "libexec", "pyvenv.cfg"];
const SHARED_FOLDERS = ["/tmp", "/var/tmp", "/var/lib", "/run", "/etc", "/opt", "/srv"];
const MANIFESTS = ["package.json", "pyproject.toml", "deno.json", "Gemfile"];
const INTERPRETER = /^(node|nodejs|bun|deno|tsx|python[\d.]*|ruby|perl|php|(ba|z)?sh|dotnet)$/;
const SECRET_FILE = /^\.(env(\..+|rc)?|npmrc|pypirc|netrc)$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|sh|jar)$/;

interface LaunchContext {
  cwd: string;
  home: string;
  runtimeDir: string | undefined;
  searchPath: string | undefined;
  writable: readonly string[];
}

export function systemPaths(): string[] {
  const settings = [...readdirSync("/etc").filter((name) => ETC_FILES.test(name)), ...CERTIFICATES];
  return [...SYSTEM, ...settings.map((name) => join("/etc", name))];
}

/** The program that a script's `#!` line names, and the one that `env` is to find there. */
function readInterpreters(file: string): string[] {
  const head = Buffer.alloc(256);
  try {
    const descriptor = openSync(file, "r");
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch {
    return [];
  }
  const [, first, second] = /^#!\s*(\S+)(?:[ \t]+(?:-S[ \t]+)?([\w.-]+))?/.exec(head.toString()) ?? [];
  if (!first) return [];
  return basename(first) === "env" && second ? [second] : [first];
}

/** A script's package, or else its folder, and the packages that it may import. Never a folder that is everyone's. */
function codeAround(script: string, { home, runtimeDir }: LaunchContext): string[] {
  const folders = isFolder(script) ? [script, ...ancestors(script)] : ancestors(script);
  const installed = folders.findLast((folder) => basename(folder) === "node_modules");
  if (installed) return [installed];
  const common = [...SHARED_FOLDERS, tmpdir(), runtimeDir || "/run", join(home, ".config"), join(home, ".local/share")];
  const own = folders.filter((folder) => !common.some((one) => isWithin(one, folder)));
  const root = own.find((folder) => MANIFESTS.some((name) => existsSync(join(folder, name)))) ?? own[0];
  return [root ?? [], folders.map((folder) => join(folder, "node_modules"))].flat();
}

/** The files of secrets that lie in a folder of code. */
export function findSecretFiles(folder: string): string[] {
  if (!isFolder(folder)) return [];
  const files = readdirSync(folder).flatMap((name) => (SECRET_FILE.test(name) && realPath(join(folder, name))) || []);
  return files.filter((file) => isWithin(file, folder) && !isFolder(file));
}

function installationPaths(program: string): string[] {
  const folder = dirname(program);
  return basename(folder) === "bin" ? INSTALLATION.map((name) => join(dirname(folder), name)) : [];
}

/** Each list is a path, followed by the paths that it needs in turn. Some may not exist. */
export function requiredPaths(program: string, args: readonly string[], context: LaunchContext): string[][] {
  const { cwd, searchPath, writable } = context;
  const needs: string[][] = [];
  const programs = new Set([program]);
  for (const path of programs) {
    const real = realPath(path) ?? path;
    const interpreters = readInterpreters(real);
    const isLooseScript = interpreters.length > 0 && installationPaths(real).length === 0;
    const code = isLooseScript || real.includes("/node_modules/") ? codeAround(real, context) : [];
    needs.push([path, ...installationPaths(path), ...installationPaths(real), ...code]);
    for (const name of interpreters) {
      // A file that the server can rewrite may choose only among the programs on the search path.
      const found = !(name.includes("/") && isWithinAny(real, writable)) && findProgram(name, searchPath, cwd);
      if (found) programs.add(found);
    }
  }
  const script = args
    .filter((arg, at) => SCRIPT.test(arg) || (at === 0 && INTERPRETER.test(basename(program))))
    .map((arg) => resolve(cwd, arg))
    .find((path) => existsSync(path) && !(isFolder(path) && isWithin(context.home, realPath(path) ?? path)));
  if (script) needs.push([script, ...codeAround(realPath(script) ?? script, context)]);
  return needs;
}
