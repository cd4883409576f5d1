import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { cacheDir } from "../../src/config/location.js";

const PACKAGE = "@octokit/openapi";
const VERSION = "24.0.0";

/** The path of GitHub's REST description. Its package unpacks to 416 MB, so it is fetched on first use and one file kept. */
export function githubSpec(): string {
  const folder = join(cacheDir(), "bench");
  const spec = join(folder, `github-openapi-${VERSION}.json`);
  if (existsSync(spec)) return spec;
  mkdirSync(folder, { recursive: true });
  const scratch = mkdtempSync(join(folder, "download-"));
  try {
    const wanted = `${PACKAGE}@${VERSION}`;
    console.log(`Fetching ${wanted} for ${spec}`);
    const args = ["install", "--prefix", scratch, "--no-save", "--ignore-scripts", "--no-audit", "--no-fund", wanted];
    const { status, error } = spawn.sync("npm", args, { stdio: ["ignore", "ignore", "inherit"] });
    if (status !== 0)
      throw new Error(`npm could not fetch ${wanted}. Check that it reaches a registry.`, { cause: error });
    renameSync(join(scratch, "node_modules", PACKAGE, "generated", "api.github.com.json"), spec);
    return spec;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
