import { join } from "node:path";
import { fileURLToPath } from "node:url";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const reference = (name) => pathOf(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

export const SERVER_SOURCES = {
  everything: reference("everything"),
  filesystem: reference("filesystem"),
  memory: reference("memory"),
  modern: pathOf("modern-server.mjs"),
  talking: pathOf("talking-server.mjs"),
};

/** Tests run the bundles that before-all.ts makes. Benchmarks run the servers as they are published. */
export function serverFile(name) {
  const bundles = process.env.TEST_SCRATCH;
  return bundles ? join(bundles, `${name}.mjs`) : SERVER_SOURCES[name];
}
