import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../src/lib/json/exact.js";
import { exactFetch } from "../../src/lib/transport/exact-http.js";

const ID = 1_000_000;
const answer = (result, id = ID) => `{"jsonrpc":"2.0","id":${id},"result":${result}}`;

/** The results that are taken from a stream which arrives in chunks of `size` bytes, and the text that the SDK gets. */
async function read(stream, size = stream.length) {
  const bytes = Buffer.from(stream);
  const body = new ReadableStream({
    start(sink) {
      for (let at = 0; at < bytes.length; at += size) sink.enqueue(bytes.subarray(at, at + size));
      sink.close();
    },
  });
  const send = async () => new Response(body, { headers: { "content-type": "text/event-stream" } });
  const taken = [];
  const results = { wants: (id) => id >= ID, take: ({ result }) => taken.push(stringifyJson(result)) };
  const rest = await (await exactFetch(send, results, "http://localhost")).text();
  return { taken, rest };
}

test("an answer on several data lines is one answer with all its digits, whatever the line breaks and chunks", () =>
  fc.assert(
    fc.asyncProperty(fc.constantFrom("\n", "\r", "\r\n"), fc.integer({ min: 1, max: 90 }), async (lineBreak, size) => {
      const inner = answer("{}", ID + 1);
      const lines = [
        ...[": open", "id: 1", "data:", ""],
        `data:{"jsonrpc":"2.0","id":${ID},"result":{"rows":[{"a":"é😀"`,
        ...['data: }, {"id": 9007199254740993},', ": busy", `data: ${inner}`, "data", "data: ]}}", "event: message"],
        ...["", ""],
      ];
      expect(await read(lines.join(lineBreak), size)).toEqual({
        taken: [`{"rows":[{"a":"é😀"},{"id":9007199254740993},${inner}]}`],
        rest: `: open\nid: 1\ndata: \n\n: busy\nevent: message\ndata: ${answer("{}")}\n\n`,
      });
    }),
    { seed: 20, numRuns: 60 },
  ));

test("an event of another type is no answer, nor is one that never ends", async () => {
  const other = `event: preview\ndata: ${answer('{"n":9007199254740993}')}\n\n`;
  expect(await read(`${other}data: ${answer('{"n":1}')}\n\ndata: ${answer('{"n":2}')}\n`)).toEqual({
    taken: ['{"n":1}'],
    rest: `${other}data: ${answer("{}")}\n\n`,
  });
});

test.each([
  ["is cut short", answer('{"content":['), /not valid JSON/],
  ["has a long number for a key", answer("{9007199254740993 :1}"), /not valid JSON/],
  ["nests too deeply over many lines", answer(`{"a":${"[\ndata: ".repeat(600)}${"]".repeat(600)}}`), /levels/],
])("an answer that %s fails its call", async (_, text, fault) => {
  const { taken, rest } = await read(`data: ${text}\n\n`);
  expect(taken).toEqual([]);
  expect(JSON.parse(rest.slice("data:".length))).toMatchObject({
    id: ID,
    error: { message: expect.stringMatching(fault) },
  });
});
