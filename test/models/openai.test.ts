import { json } from "node:stream/consumers";
import { inspect } from "node:util";
import { expect, test, vi } from "vitest";
import { letAMinutePass, open, serve } from "./rig.js";

const KEY = "sk-test-key";
const vectors = (...embeddings) => ({ body: { data: embeddings.map((embedding, index) => ({ index, embedding })) } });

/** Gives the scripted replies, then answers in reverse order with vectors that encode each text's length. */
async function startEndpoint(...script) {
  const requests = [];
  const url = await serve(async (request, response) => {
    const sent = await json(request);
    requests.push({ ...sent, url: request.url, key: request.headers.authorization, at: Date.now() });
    const data = sent.input.map((text, index) => ({ index, embedding: [text.length, 1] })).reverse();
    const { status = 200, headers, body = {}, hang } = script.shift() ?? { body: { data } };
    if (!hang) response.writeHead(status, headers).end(JSON.stringify(body));
  });
  return { requests, embedder: open({ provider: "openai", url: `${url}/v1/`, model: "m", apiKey: KEY, batchSize: 2 }) };
}

test("texts go in batches, and vectors come back in order at unit length", async () => {
  const { embedder, requests } = await startEndpoint();
  const result = await embedder.embedDocuments(["a", "bb", "ccc"]);
  expect(result.map(([x, y]) => Math.round(x / y))).toEqual([1, 2, 3]);
  expect(Math.hypot(...result[2])).toBeCloseTo(1);
  expect(requests).toMatchObject([
    { url: "/v1/embeddings", key: `Bearer ${KEY}`, model: "m", input: ["a", "bb"] },
    { input: ["ccc"] },
  ]);
});

test("a long input is cut between characters, and none is empty", async () => {
  const { embedder, requests } = await startEndpoint();
  await embedder.embedQueries([`a${"😀".repeat(5000)}`, ""]);
  expect(requests[0].input).toEqual([`a${"😀".repeat(199)}`, " "]);
});

test("documents are retried, no sooner than Retry-After", async () => {
  const { embedder, requests } = await startEndpoint({ status: 429, headers: { "retry-after": "1" } }, { status: 503 });
  expect(await embedder.embedDocuments(["a"])).toHaveLength(1);
  expect(requests).toHaveLength(3);
  expect(requests[1].at - requests[0].at).toBeGreaterThan(950);
});

test("a query doesn't wait out a long Retry-After, and the endpoint is tried again later", async () => {
  const { embedder, requests } = await startEndpoint({ status: 429, headers: { "retry-after": "20" } });
  await expect(embedder.embedQueries(["a"])).rejects.toThrow("429");
  await expect(embedder.embedQueries(["a"])).rejects.toThrow("429");
  expect(requests).toHaveLength(1);
  letAMinutePass();
  await embedder.embedQueries(["a"]);
  expect(embedder.state()).toEqual({ kind: "ready" });
});

test("a query that gets no answer meets its deadline", async () => {
  await expect((await startEndpoint({ hang: true })).embedder.embedQueries(["a"])).rejects.toThrow("no answer in 5 s");
});

test("closing ends a request in flight", async () => {
  const { embedder, requests } = await startEndpoint({ hang: true });
  const outcome = embedder.embedDocuments(["a"]).catch((error) => error.code);
  await vi.waitFor(() => expect(requests).toHaveLength(1), 20_000);
  await embedder.close();
  expect(await outcome).toBe("model_unavailable");
});

test("a rejected key is neither retried nor shown", async () => {
  const { embedder, requests } = await startEndpoint({ status: 401, body: { error: { message: `Bad key ${KEY}` } } });
  const error = await embedder.embedDocuments(["a"]).catch((thrown) => thrown);
  expect(error.message).toContain("HTTP 401 Bad key");
  expect(inspect([error, embedder.state(), embedder.id])).not.toContain(KEY);
  expect(requests).toHaveLength(1);
});

test.each([
  ["zeros", vectors([0, 0])],
  ["array of numbers", vectors([1, null])],
  ["not finite", vectors([1, 1e300])],
  ["2 vectors for 1", vectors([1, 2], [3, 4])],
  ["3 dimensions where the others have 2", vectors([1, 2, 3])],
  ["index 0", { body: { data: [{ index: 4, embedding: [1, 2] }] } }],
  ['"data" list', { body: "welcome" }],
])("a bad answer (%s) is a failure, from which the embedder recovers", async (cause, reply) => {
  const { embedder } = await startEndpoint(vectors([1, 2]), reply);
  await embedder.embedDocuments(["a"]);
  await expect(embedder.embedDocuments(["a"])).rejects.toMatchObject({ code: "model_unavailable" });
  expect(embedder.state()).toEqual({ kind: "unavailable", reason: expect.stringContaining(cause) });
  await embedder.embedDocuments(["a"]);
  expect(embedder.state()).toEqual({ kind: "ready" });
});
