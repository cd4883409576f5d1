import { expect, test } from "vitest";
import { servers } from "./catalog.js";
import { caller, syncedWith, tool } from "./rig.js";

const names = ({ tools }) => tools.map(({ name }) => name);

test("it goes on past a tool that is too large, and says what it left out and why", async () => {
  const { gateway } = await syncedWith(servers);
  const toolIds = ["reports__export_ledger", "chat__send_mesage", "chat__list_channels", "chat__list_channels"];
  const given = await gateway.search.provision(caller, {
    toolIds: [...toolIds, "tracker__get_issue", "tracker__add_comment"],
    maxTools: 2,
    contextTokens: 500,
  });
  expect(names(given)).toEqual(["chat__list_channels", "tracker__get_issue"]);
  expect(given.gatingApplied).toBe(true);
  expect(given.omitted).toMatchObject([
    { toolId: "chat__send_mesage", reason: "unknown", message: expect.stringContaining("chat__send_message") },
    { toolId: "reports__export_ledger", reason: "token_budget" },
    { toolId: "tracker__add_comment", reason: "max_tools" },
  ]);
});

test("it gives ten tools by default, or all that are named, up to the config's ceiling", async () => {
  const tools = Array.from({ length: 20 }, (_, index) => tool(`get_${index}`, "Get it."));
  const { gateway } = await syncedWith({ s: { tools } }, { max_tools_per_request: 15 });
  const ids = tools.map(({ name }) => `s__${name}`);
  expect((await gateway.search.provision(caller, {})).tools).toHaveLength(10);
  expect(await gateway.search.provision(caller, { toolIds: ids.slice(0, 12) })).toMatchObject({
    tools: { length: 12 },
    gatingApplied: false,
    omitted: [],
  });
  expect((await gateway.search.provision(caller, { toolIds: ids, maxTools: 99 })).tools).toHaveLength(15);
});

test("it searches by a query, a conversation or a filter", async () => {
  const { gateway } = await syncedWith(servers);
  for (const request of [{ query: "send message" }, { context: "send message" }, { domain: "chat" }]) {
    const given = await gateway.search.provision(caller, { ...request, maxTools: 1 });
    expect(names(given)).toEqual(["chat__send_message"]);
    expect(given.queryId).toEqual(expect.any(String));
  }
});

test("with nothing asked, it gives the most used tools, then a spread across servers", async () => {
  const { gateway } = await syncedWith({ tracker: servers.tracker, chat: servers.chat });
  for (const name of ["tracker__add_comment", "tracker__assign_issue", "tracker__assign_issue"]) {
    await gateway.call(caller, { name, arguments: { key: "WEB-1" } });
  }
  await expect
    .poll(async () => names(await gateway.search.provision(caller, { maxTools: 4 })))
    .toEqual(["tracker__assign_issue", "tracker__add_comment", "tracker__list_issues", "chat__list_channels"]);
});
