import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen, mcp } from "../secrets/rig.js";
import { callOn, sandbox } from "../support/sandbox.js";
import { ask, failureOf } from "./rig.js";

const echo = mcp(({ headers }) => ({ result: { content: [{ type: "text", text: JSON.stringify(headers) }] } }));

function helper(box, script) {
  const file = join(box.home, "headers.cjs");
  writeFileSync(file, script);
  return `"${process.execPath}" "${file}"`;
}
const printing = (key) =>
  `console.log(JSON.stringify({ "X-API-Key": "${key}", "X-For": process.env.CLAUDE_CODE_MCP_SERVER_NAME }))`;

test("a helper's headers replace the entry's, are redacted, and are asked for again after a refusal", async () => {
  const box = sandbox();
  let accepted = "first-key-0f3a9c1d";
  const up = await listen((request, response) =>
    request.headers["x-api-key"] === accepted ? echo(request, response) : response.writeHead(401).end(),
  );
  const entry = { url: up.url, headers: { "x-api-key": "stale" }, headersHelper: helper(box, printing(accepted)) };
  const gateway = await box.open({ mcpServers: { up: entry } });
  expect(await ask(gateway, "up__get")).not.toContain(accepted);
  for (const { headers } of up.received) expect(headers).toMatchObject({ "x-api-key": accepted, "x-for": "up" });
  accepted = "second-key-0f3a9c1d";
  helper(box, printing(accepted));
  await callOn(gateway, "up__get");
  expect(up.received.at(-1).headers["x-api-key"]).toBe(accepted);
});

test.each(["console.log('canary')", 'console.log(\'{"a": ["canary"]}\')', "console.log('canary'); process.exit(1)"])(
  "after %s nothing is sent, and the output is not shown",
  async (script) => {
    const box = sandbox();
    const up = await listen(echo);
    const gateway = await box.open({ mcpServers: { up: { url: up.url, headersHelper: helper(box, script) } } });
    const { message } = await failureOf(callOn(gateway, "up__get"));
    expect(message).toContain("headersHelper");
    expect(message).not.toContain("canary");
    expect(up.received).toEqual([]);
  },
);
