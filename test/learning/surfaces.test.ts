import { expect, test } from "vitest";
import { run, runJson } from "../support/commands.js";
import { serve } from "../support/http.js";
import { sandbox, tool } from "../support/sandbox.js";
import { desk, INCIDENT } from "./rig.js";

test("separate commands teach, explain, list and reset", async () => {
  const { box, open } = desk();
  await (await open()).gateway.close();
  await run(box, ["find", "urgent ticket"]);
  await run(box, ["call", INCIDENT]);
  const [explained, listed, unknown] = await Promise.all([
    run(box, ["find", "urgent ticket", "--explain"]),
    run(box, ["learning"]),
    runJson(box, ["learning", "reset", "desk__nothing"]),
  ]);
  expect(explained.stdout).toMatch(/TOOL +KEYWORD .*LEARNING.*\ndesk__create_incident +\+\d\.\d\d/);
  expect(listed.stdout).toMatch(/desk__create_incident +1 succeeded, 0 failed\n.*\n +1\.00 .* urgent ticket\n/);
  expect(unknown).toMatchObject({ status: 1, json: { error: { code: "tool_unknown" } } });
  expect((await runJson(box, ["learning", "reset", INCIDENT])).json).toEqual({ forgotten: { tools: 1, lessons: 1 } });
  expect(await (await open()).lessons()).toEqual([]);
});

test("discover explains on request, and says why an agent is offered", async () => {
  const box = sandbox();
  const tools = [tool("refund_charge", { description: "Refund a charge." }), tool("ask")];
  const { post } = await serve(box, {
    mcpServers: { pay: box.fixture("pay", { tools }).entry },
    agents: { treasurer: { description: "Looks after money.", tools: ["pay__refund_charge"], entry_tool: "pay__ask" } },
  });
  const query = "refund a charge";
  expect((await post("discover", { query })).json.tools[0]).not.toHaveProperty("explanation");
  const [first, second] = (await post("discover", { query, explain: true })).json.tools;
  expect(first.explanation).toMatchObject({ step: query, signals: { keyword: expect.any(Number) } });
  expect(second).toMatchObject({ tool_id: "pay__ask", offered_as: { role: "agent", of: "pay__refund_charge" } });
});
