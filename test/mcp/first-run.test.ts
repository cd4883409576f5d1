import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fromRoot, owner, sandbox } from "../support/sandbox.js";

const server = (script) => ({
  command: process.execPath,
  args: [fromRoot("test/mcp/gated-server.mjs"), JSON.stringify(script)],
  prefix: false,
});

test("on a first run, no server answers for one that is still listing", async () => {
  const box = sandbox();
  const gate = join(box.home, "gate");
  const quick = server({
    name: "quick",
    resources: [{ uri: "doc://quick" }],
    resourceTemplates: [{ uriTemplate: "doc://{path}" }],
    prompts: [{ name: "review" }, { name: "slow__plan" }],
  });
  const slow = server({
    name: "slow",
    gate,
    resources: [{ uri: "doc://slow" }, { uri: "note://1" }],
    resourceTemplates: [{ uriTemplate: "doc://teams/{id}" }],
    prompts: [{ name: "plan" }],
  });
  const gateway = await box.open({ mcpServers: { quick, slow } });
  const read = async (uri) => (await gateway.promptsAndResources.readResource(owner, uri, {})).contents[0].text;
  const complete = async (ref) => (await gateway.promptsAndResources.complete(owner, { ref }, {})).completion.values[0];

  expect(await read("doc://quick")).toBe("quick");
  const answers = Promise.all([
    ...["doc://slow", "note://1", "doc://teams/7", "toolcaddy://slow/doc://slow"].map(read),
    gateway.promptsAndResources.getPrompt(owner, { name: "slow__plan" }, {}).then(({ description }) => description),
    complete({ type: "ref/resource", uri: "doc://teams/{id}" }),
    complete({ type: "ref/prompt", name: "slow__plan" }),
  ]);
  expect(await read("doc://quick")).toBe("quick");
  writeFileSync(gate, "");
  expect(await answers).toEqual(Array(7).fill("slow"));
  expect(await read("doc://other")).toBe("quick");
});
