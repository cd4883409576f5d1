/**
 * Fits the query adapter to the model-written pairs, and writes it to assets/: `npx tsx training/adapter/fit.ts`.
 * With `--check` it holds some subjects out, reports how well it does on them, and writes nothing.
 */

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { cacheDir } from "../../src/config/location.js";
import { silentLog } from "../../src/lib/log.js";
import { createEmbedder } from "../../src/models/create-embedder.js";
import type { Embedder } from "../../src/models/embedder.js";
import { toTerms } from "../../src/search/text/terms.js";
import { QueryAdapter } from "../../src/search/vector/adapter.js";
import { dot } from "./algebra.js";
import { encodeAdapter } from "./encode.js";
import { type Pair, readPairs } from "./pairs.js";
import { fitShift } from "./shift.js";
import { fitTerms } from "./terms.js";

const ASSET = new URL("../../assets/query-adapter.bin", import.meta.url);
const isHeldOut = ({ subject }: Pair) => subject % 5 === 2;

function report(adapter: QueryAdapter, pairs: readonly Pair[]): void {
  const meanOf = (measure: (pair: Pair) => number) =>
    (pairs.reduce((total, pair) => total + measure(pair), 0) / pairs.length).toFixed(3);
  const reciprocalRank = (query: Float32Array, own: Float32Array) => {
    const cosine = dot(query, own);
    return 1 / (1 + pairs.filter(({ search }) => dot(query, search) > cosine).length);
  };
  const termsForeseen = ({ request, searchText }: Pair) => {
    const [likely, terms] = [adapter.likelyTerms(request), toTerms(searchText)];
    return terms.filter((term) => likely.has(term)).length / terms.length;
  };
  console.table({
    "MRR of a request's own search, as embedded": meanOf(({ request, search }) => reciprocalRank(request, search)),
    "MRR, adapted": meanOf(({ request, search }) => reciprocalRank(adapter.adapt(request), search)),
    "Share of its terms foreseen": meanOf(termsForeseen),
    "Terms offered": meanOf(({ request }) => adapter.likelyTerms(request).size),
  });
}

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const config = { provider: "local", pooling: "mean", queryPrefix: "", documentPrefix: "" } as const;
const embedder = createEmbedder(config, { cacheDir: cacheDir(), log: silentLog }) as Embedder;
try {
  const all = await readPairs(embedder);
  const pairs = check ? all.filter((pair) => !isHeldOut(pair)) : all;
  const data = { terms: await fitTerms(pairs, embedder), shift: fitShift(pairs) };
  if (check) report(new QueryAdapter(data), all.filter(isHeldOut));
  else writeFileSync(ASSET, encodeAdapter(data));
} finally {
  await embedder.close();
}
