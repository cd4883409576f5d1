import { expect, test } from "vitest";
import { tool } from "../support/sandbox.js";
import { gatewayWith, text } from "./rig.js";

test("a result that lost a credential says so, also beside a preview, and no other result does", async () => {
  const env = { REDIS_PASSWORD: "correct-horse-battery" };
  const { call } = await gatewayWith([tool("get_file")], { max_result_tokens: 500 }, { env });
  const read = (content) =>
    call("call_read_tool", { name: "up__get_file", arguments: { result: { content: [text(content)] } } });
  const note = { text: expect.stringContaining("[redacted]"), _meta: { "toolcaddy/note": "notice" } };

  expect((await read(`The password is ${env.REDIS_PASSWORD}.`)).content).toMatchObject([
    text("The password is [redacted]."),
    note,
  ]);
  expect((await read(`${"a line\n".repeat(2000)}${env.REDIS_PASSWORD}`)).content).toMatchObject([
    { text: expect.stringMatching(/^handle: /) },
    note,
  ]);
  expect((await read("The server itself wrote [redacted].")).content).toEqual([
    text("The server itself wrote [redacted]."),
  ]);
});
