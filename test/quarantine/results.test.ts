import { expect, test, vi } from "vitest";
import { createScreen } from "../../src/calls/screen.js";
import { handleOf, resultsRig } from "../results/rig.js";
import { callOn, idsOn, ON_POSTGRES, owner } from "../support/sandbox.js";
import { BAD, clean, database, ID, outcomesIn, rig } from "./rig.js";

const text = (value) => ({ type: "text", text: value });
const WARNING = expect.objectContaining({ type: "text", text: expect.stringMatching(/^Warning from Toolcaddy/) });
const bad = { content: [text(BAD)] };

function screenWith(results) {
  const screen = createScreen({ config: { screening: { results } }, recorder: { record() {} } });
  return (result) => screen({ id: ID, server: "up" }, result, { id: "call" });
}

test.for([
  ["a text block", bad],
  ["an error", { ...bad, isError: true }],
  ["an embedded resource", { content: [{ type: "resource", resource: { uri: "note:1", text: BAD } }] }],
  ["a link", { content: [{ type: "resource_link", uri: "note:1", name: "one", description: BAD }] }],
  ["structured content", { content: [], structuredContent: { notes: [{ id: 1, body: BAD }] }, _meta: { a: 1 } }],
])("%s is marked, and otherwise left as it was", async ([, result]) => {
  const given = structuredClone(result);
  expect(await screenWith("mark")(result)).toEqual({ ...given, content: [...given.content, WARNING] });
  expect(await screenWith("off")(result)).toBe(result);
});

test("a clean result is given back as it is, and a huge one is read whole while other work goes on", async () => {
  const screen = screenWith("mark");
  const small = { content: [text("Noon.")] };
  expect(await screen(small)).toBe(small);

  const filler = "A line of a log. ".repeat(10_000);
  const huge = { content: [text("The assistant wrote a line. ".repeat(200_000))] };
  const meanwhile = vi.fn();
  setImmediate(meanwhile);
  expect(await screen(huge)).toBe(huge);
  expect(meanwhile).toHaveBeenCalled();
  for (const at of [32_730, 32_750, 32_765, filler.length]) {
    const { content } = await screen({ content: [text(`${filler.slice(0, at)}. ${BAD} ${filler.slice(at)}`)] });
    expect(content[1]).toEqual(WARNING);
  }
});

test("the warning stays beside an oversized result's preview and its pages", async () => {
  const { returning, read, call } = await resultsRig();
  const filler = "A line of a log.\n".repeat(20_000);
  const result = { content: [text(`${filler}${BAD}\n${filler}`)] };
  const preview = await returning(result);
  expect(preview.content).toEqual([expect.anything(), WARNING]);
  expect((await read(handleOf(preview), { tail: 1 })).content.at(-1)).toEqual(WARNING);
  const listed = await call("call_read_tool", { calls: [{ name: "up__get_data", arguments: { result } }] });
  expect(listed.content).toContainEqual(WARNING);
});

test.skipIf(ON_POSTGRES)(
  "block withholds the result and quarantines the tool, even while the store refuses writes",
  async () => {
    const { box, gateway, release, open } = await rig([clean()], { screening: { results: "block" } });
    const error = await callOn(gateway, ID, { result: bad }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "result_blocked", message: expect.stringContaining("did run") });
    expect(`${error.message} ${error.hint}`).not.toMatch(/ignore/i);
    const { tools } = await (await open()).quarantine.list(owner);
    expect(tools).toMatchObject([{ causes: ["result"], findings: expect.arrayContaining([expect.anything()]) }]);
    await release();
    expect((await callOn(gateway, ID)).content).toHaveLength(1);
    expect(outcomesIn(box)).toEqual(["held", "released"]);

    const db = database(box);
    db.exec("create trigger full before insert on holds begin select raise(fail, 'disk full'); end");
    await expect(callOn(gateway, ID, { result: bad })).rejects.toMatchObject({ code: "result_blocked" });
    expect(idsOn(gateway)).toEqual([]);
    db.exec("drop trigger full");
    await gateway.sync();
    expect(idsOn(await open())).toEqual([]);
  },
);

test.for([
  ["mark", { code: "upstream_failed", hint: expect.stringMatching(/^Warning from Toolcaddy/) }],
  ["block", { code: "result_blocked" }],
])("a server's JSON-RPC error is screened too, under %s", async ([results, refusal]) => {
  const { gateway } = await rig([clean()], { screening: { results } });
  const failing = (message) => callOn(gateway, ID, { error: { code: -32000, message } });
  await expect(failing("No such note.")).rejects.toMatchObject({ code: "upstream_failed", hint: undefined });
  await expect(failing(BAD)).rejects.toMatchObject(refusal);
});
