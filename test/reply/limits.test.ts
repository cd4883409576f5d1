import { expect, test } from "vitest";
import { open } from "../library/rig.js";
import { runJson } from "../support/commands.js";
import { serve } from "../support/http.js";
import { sandbox } from "../support/sandbox.js";
import { caller, findTools, realCount, syncedWith, tool } from "./rig.js";

const tools = Array.from({ length: 70 }, (_, at) =>
  tool(`get_report_${at}`, "Get a report.", { id: { type: "string" } }),
);
const names = tools.slice(0, 12).map(({ name }) => name);
const ids = names.map((name) => `up__${name}`);

async function surfaces(most) {
  const box = sandbox();
  const config = { mcpServers: { up: box.fixture("up", { tools }).entry }, max_tools_per_request: most };
  const { gateway, post } = await serve(box, config);
  const library = await open({ box, config });
  return async (query, limit) => ({
    mcp: JSON.parse(await findTools(gateway, caller, { query, limit, max_tokens: 20_000 })),
    discover: (await post("discover", { query, limit })).json,
    provision: (await post("provision", { query, limit })).json,
    command: (await runJson(box, ["find", query, "--limit", String(limit)])).json,
    library: await library.find(query, { limit }),
  });
}

test.each([3, 60])("every surface gives max_tools_per_request tools when it is %i", async (most) => {
  const replies = await (await surfaces(most))("get a report", 65);
  for (const [surface, reply] of Object.entries(replies)) expect(reply.tools.length, surface).toBe(most);
});

test("every surface says which named tools the limit left out", async () => {
  const { mcp, discover, provision, command, library } = await (await surfaces(3))(names.join(", "), 10);
  const rest = ids.slice(3);
  expect(mcp.note).toContain(rest.join(", "));
  for (const omitted of [discover.omitted_tools, command.omitted_tools, library.omitted]) expect(omitted).toEqual(rest);
  expect(provision.metadata.omitted.map(({ tool_id }) => tool_id).sort()).toEqual(rest.toSorted());
});

test("a budget that leaves a named tool out says so", async () => {
  const { text } = await syncedWith({ up: { tools } });
  for (const max_tokens of [12, 40, 60, 100, 200, 300, 2000]) {
    const reply = await text({ query: names.join(" "), limit: 12, max_tokens });
    const { tools: given, note } = JSON.parse(reply);
    expect(realCount(reply)).toBeLessThanOrEqual(max_tokens);
    if (given.length === 0) expect(note).toBe("Raise max_tokens.");
    else expect(/left out/.test(note ?? ""), reply).toBe(given.length < 12);
  }
});
