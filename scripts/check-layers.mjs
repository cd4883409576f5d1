// Fails if an import in src/ points at a later layer, or if features import each other in a cycle. Type imports count.
// Biome's cycle rule ignores type imports, and dependency-cruiser can't read a TypeScript 7 project.
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";

/** A layer may import itself and those before it. */
const LAYERS = [
  "lib",
  "domain",
  "config",
  "store",
  "access",
  "models",
  "policy",
  "sources",
  "catalog",
  "search",
  "calls",
  "features",
  "gateway.ts",
  "mcp",
  "operations",
  "http",
  "library",
  "daemon",
  "cli",
  "index.ts",
];
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'](\.{1,2}\/[^"']+)["']/g;

const root = process.argv[2] ?? "src";
const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll(sep, "/"))
  .filter((file) => file.endsWith(".ts"));
const layerOf = (file) => file.split("/")[0];
const featureOf = (file) => (layerOf(file) === "features" ? file.split("/")[1] : undefined);

const faults = files.length === 0 ? [`${root} has no TypeScript files.`] : [];
const featureImports = new Map();
for (const file of files) {
  const position = LAYERS.indexOf(layerOf(file));
  if (position < 0) {
    faults.push(`${file} is in no layer. Move it into one of: ${LAYERS.join(", ")}.`);
    continue;
  }
  for (const [, specifier] of readFileSync(`${root}/${file}`, "utf8").matchAll(RELATIVE_IMPORT)) {
    const target = posix.join(posix.dirname(file), specifier).replace(/\.js$/, ".ts");
    if (LAYERS.indexOf(layerOf(target)) > position) {
      faults.push(`${file} imports ${target}, from a later layer. Move what it needs down, or pass it in.`);
    }
    const [from, to] = [featureOf(file), featureOf(target)];
    if (from && to && from !== to) featureImports.set(from, new Set(featureImports.get(from)).add(to));
  }
}

function cycleFrom(path) {
  for (const next of featureImports.get(path.at(-1)) ?? []) {
    const cycle = path.includes(next) ? [...path.slice(path.indexOf(next)), next] : cycleFrom([...path, next]);
    if (cycle) return cycle;
  }
}
const cycle = [...featureImports.keys()].map((feature) => cycleFrom([feature])).find(Boolean);
if (cycle) faults.push(`Features import each other: ${cycle.join(" -> ")}.`);

console.log(faults.length > 0 ? faults.join("\n") : `Checked the imports of ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
