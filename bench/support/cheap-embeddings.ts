import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { splitRuns } from "../../src/search/text/terms.js";

const QUERY_PREFIX = "query: ";
const DIMENSIONS = 384;
/** Fixed, since stored vectors are keyed by the endpoint's address and a later run may reuse them. */
const PORT = 17_384;

/** Counts of hashed words, so that texts which share words are still close. */
function vectorOf(text: string): number[] {
  const vector = new Array<number>(DIMENSIONS).fill(0).fill(1, 0, 1);
  for (const word of splitRuns(text.toLowerCase())) {
    const at = Buffer.from(word).reduce((hash, byte) => (hash * 31 + byte) % 1_000_003, 0) % DIMENSIONS;
    vector[at] = (vector[at] ?? 0) + 1;
  }
  return vector;
}

/** An OpenAI-compatible endpoint on loopback, which costs almost nothing. */
export async function cheapEmbeddings() {
  const passages: string[] = [];
  const server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    passages.push(...input.filter((text) => !text.startsWith(QUERY_PREFIX)));
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: vectorOf(text) })) }));
  }).listen(PORT, "127.0.0.1");
  await once(server, "listening");
  return {
    settings: { provider: "openai", url: `http://127.0.0.1:${PORT}/v1`, model: "cheap", query_prefix: QUERY_PREFIX },
    /** Every text that it has embedded, other than queries. */
    passages,
    close: () => server.close().closeAllConnections(),
  };
}
