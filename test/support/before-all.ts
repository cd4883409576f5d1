// The tests start Node some thousands of times, so what each start would repeat is done once here.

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
const bundleServers = (outdir) =>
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

export default async function beforeAll() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "toolcaddy-tests-")));
  // Without the model, only the tests that need it fail.
  await Promise.all([bundleServers(scratch), fetchModel().catch((error) => console.warn(error.message))]);
  const postgres = !process.env.TEST_POSTGRES_URL && canStartPostgres() ? await startPostgres() : undefined;
  if (postgres) process.env.TEST_POSTGRES_URL = postgres.url;
  if (!process.env.TEST_POSTGRES_URL) {
    const why = "initdb is not on the PATH, and TEST_POSTGRES_URL is not set";
    if (process.env.TEST_STORE === "postgres") throw new Error(`TEST_STORE needs PostgreSQL, but ${why}.`);
    console.warn(`Skipping test/postgres and the PostgreSQL half of test/store/contract*: ${why}.`);
  }
  if (!BROWSER) console.warn("Skipping test/dashboard: chromium is not on the PATH, and TEST_CHROMIUM is not set.");
  process.env.TEST_SERVER_BUNDLES = scratch;
  process.env.NODE_COMPILE_CACHE = join(scratch, "compiled");
  // Node parses these at every start. From here on, only npm leaves loopback.
  process.env.TEST_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS ?? "";
  delete process.env.NODE_EXTRA_CA_CERTS;
  return async () => {
    await postgres?.remove();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
}
