import { spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { cacheDir } from "../../src/config/location.js";
import { cacheRealModel, cosine, LOCAL, open, realModelFolder, scratchFolder } from "./rig.js";

beforeAll(cacheRealModel);

const manyDocuments = Array.from({ length: 2000 }, (_, index) => `document number ${index}`);

function watchChildren() {
  const children = [];
  const record = (event) => children.push(event.process);
  subscribe("child_process", record);
  onTestFinished(() => void unsubscribe("child_process", record));
  return children;
}

/** A program that embeds a text, never closes the embedder, and then does `rest`. */
function launchHost(rest) {
  const script = `
    import { createEmbedder } from ${JSON.stringify(new URL("../../dist/models/create-embedder.js", import.meta.url))};
    import { subscribe } from "node:diagnostics_channel";
    let child;
    subscribe("child_process", (event) => { child = event.process; });
    await createEmbedder(${JSON.stringify(LOCAL)}, { cacheDir: process.argv[1], log: console }).embedQueries(["a"]);
    process.stdout.write(String(child.pid));
    ${rest}`;
  const host = spawn(process.execPath, ["--input-type=module", "-e", script, cacheDir()]);
  onTestFinished(() => void host.kill());
  return host;
}

test("texts that mean the same are close, with no word in common", async () => {
  const embedder = open();
  expect(embedder.state()).toEqual({ kind: "idle" });
  const [need, near, far] = await embedder.embedQueries(["remove a folder", "delete directory", "send an invoice"]);
  expect(need).toHaveLength(384);
  expect(cosine(need, need)).toBeCloseTo(1, 5);
  expect(cosine(need, near)).toBeGreaterThan(cosine(need, far) + 0.4);
  expect(embedder.state()).toEqual({ kind: "ready" });
});

test("a vector depends on its text alone", async () => {
  const embedder = open();
  const [alone] = await embedder.embedQueries(["list issues"]);
  expect((await embedder.embedDocuments(["other words ".repeat(30), "list issues", ""]))[1]).toEqual(alone);
});

test("a long text is cut at 128 tokens, the closing one included", async () => {
  const [huge, exact, shorter] = await open().embedDocuments([5e6, 126, 125].map((count) => "word ".repeat(count)));
  expect(huge).toEqual(exact);
  expect(huge).not.toEqual(shorter);
});

test("documents are embedded while queries keep the model busy", async () => {
  const embedder = open();
  const cancel = new AbortController();
  const queries = embedder.embedQueries(manyDocuments, cancel.signal).then(() => "queries");
  const documents = embedder.embedDocuments(["tea", "coffee"]).then(() => "documents");
  expect(await Promise.race([queries, documents])).toBe("documents");
  cancel.abort();
});

test("a query overtakes queued documents, and cancelled ones make way", async () => {
  const embedder = open();
  await embedder.prepare();
  const cancel = new AbortController();
  const documents = embedder.embedDocuments(manyDocuments, cancel.signal);
  await embedder.embedQueries(["urgent"]);
  cancel.abort();
  await expect(documents).rejects.toMatchObject({ name: "AbortError" });
  expect(await embedder.embedDocuments(["next"])).toHaveLength(1);
});

test("a query takes turns with a long list of others, as a scan sends, and gets the same vector", async () => {
  const embedder = open();
  const alone = await embedder.embedQueries(["urgent"]);
  const cancel = new AbortController();
  const many = embedder.embedQueries(manyDocuments, cancel.signal);
  expect(await embedder.embedQueries(["urgent"])).toEqual(alone);
  cancel.abort();
  await expect(many).rejects.toMatchObject({ name: "AbortError" });
});

test("a folder's model takes its own pooling and prefixes, under another id", async () => {
  const inFolder = (config) => open({ folder: realModelFolder, ...config });
  const [standard, prefixed, cls] = [inFolder({}), inFolder({ queryPrefix: "query: " }), inFolder({ pooling: "cls" })];
  const expected = await standard.embedQueries(["query: tea", "tea"]);
  expect([...(await prefixed.embedQueries(["tea"])), ...(await prefixed.embedDocuments(["tea"]))]).toEqual(expected);
  expect(cosine((await cls.embedQueries(["tea"]))[0], expected[1])).toBeLessThan(0.9);
  expect(new Set([standard.id, prefixed.id, cls.id]).size).toBe(3);
});

test("a folder without the model names the missing file", async () => {
  await expect(open({ folder: scratchFolder() }).prepare()).rejects.toMatchObject({
    code: "model_unavailable",
    message: expect.stringContaining("model_quantized.onnx"),
  });
});

test("work in flight survives a crash of the model process", async () => {
  const children = watchChildren();
  const embedder = open();
  const before = await embedder.embedQueries(["tea"]);
  const after = embedder.embedQueries(["tea"]);
  children[0].kill("SIGKILL");
  expect(await after).toEqual(before);
  expect(children).toHaveLength(2);
});

test("the model process ends when idle, and comes back on demand", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const children = watchChildren();
  const embedder = open();
  await embedder.prepare();
  vi.advanceTimersByTime(60_000);
  await once(children[0], "exit");
  expect(embedder.state()).toEqual({ kind: "idle" });
  expect(await embedder.embedQueries(["tea"])).toHaveLength(1);
});

test("the model process doesn't inherit the gateway's environment", async () => {
  vi.stubEnv("NODE_OPTIONS", "--require=./no-such-file.cjs");
  expect(await open().embedQueries(["tea"])).toHaveLength(1);
});

test("an idle model doesn't keep its host running", async () => {
  expect(await once(launchHost(""), "exit")).toEqual([0, null]);
});

test("the model process ends when its host is killed", async () => {
  const host = launchHost("setInterval(() => {}, 1000);");
  const pid = Number(await once(host.stdout, "data"));
  expect(process.kill(pid, 0)).toBe(true);
  host.kill("SIGKILL");
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), 20_000);
});
