// Runs once before each project's tests, and prepares what they share: server bundles, the model and PostgreSQL.

import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { cacheDir } from "../../src/config/location.js";
import { download } from "../../src/models/local/download.js";
import { DEFAULT_EMBEDDINGS, modelSource } from "../../src/models/local/model-source.js";
import { BROWSER } from "./browser.js";
import { canStartPostgres, startPostgres } from "./postgres.js";
import { SERVER_SOURCES } from "./server-files.js";

/** A bundled module still finds the files that lie beside its source. */
const keepModuleUrls = {
  name: "keep-module-urls",
  setup(bundler) {
    bundler.onLoad({ filter: /server-everything[\\/]dist[\\/].*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path))),
    }));
  },
};

/** The same code in one file each, which starts in a third of the time. */
export const bundleServers = (outdir) =>
  build({
    entryPoints: SERVER_SOURCES,
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    platform: "node",
    banner: { js: 'import { createRequire as from } from "node:module"; const require = from(import.meta.url);' },
    plugins: [keepModuleUrls],
  });

async function fetchModel() {
  const missing = modelSource(DEFAULT_EMBEDDINGS, cacheDir()).hubFiles.filter(({ path }) => !existsSync(path));
  for (const file of missing) await download(file, new AbortController().signal, () => {});
}

/** Gives the server if it started one. */
async function providePostgres() {
  if (process.env.TEST_POSTGRES_URL) return;
  if (canStartPostgres()) {
    const postgres = await startPostgres();
    process.env.TEST_POSTGRES_URL = postgres.url;
    return postgres;
  }
  const why = "initdb is not on the PATH, and TEST_POSTGRES_URL is not set";
  if (process.env.TEST_STORE === "postgres") throw new Error(`TEST_STORE needs PostgreSQL, but ${why}.`);
  console.warn(`Skipping the PostgreSQL tests: ${why}.`);
}

export default async function beforeAll(project) {
  const e2e = project.name === "e2e";
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "toolcaddy-tests-")));
  // Without the model, only the tests that need it fail.
  await Promise.all([bundleServers(scratch), fetchModel().catch((error) => console.warn(error.message))]);
  const postgres = e2e || process.env.TEST_STORE === "postgres" ? await providePostgres() : undefined;
  if (e2e && !BROWSER)
    console.warn("Skipping the browser tests: chromium is not on the PATH, and TEST_CHROMIUM is not set.");
  process.env.TEST_SCRATCH = scratch;
  process.env.TOOLCADDY_CACHE_DIR = cacheDir();
  process.env.NODE_COMPILE_CACHE = join(scratch, "compiled");
  // Node parses extra certificates at every start. From here on only npm leaves loopback, so only it is given them.
  process.env.TEST_EXTRA_CA_CERTS ??= process.env.NODE_EXTRA_CA_CERTS ?? "";
  delete process.env.NODE_EXTRA_CA_CERTS;
  return async () => {
    await postgres?.remove();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
}
