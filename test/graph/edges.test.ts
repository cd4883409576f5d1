import { expect, test } from "vitest";
import { buildTool } from "../../src/catalog/build-tool.js";
import { Router } from "../../src/search/graph/router.js";
import { cutRanking } from "../../src/search/ranking/cut.js";
import { tool } from "../reply/rig.js";

const text = { type: "string" };

function routerOver(definitions, server = "app") {
  const router = new Router({ agents: [], domains: {} });
  const tools = definitions.map((definition) =>
    buildTool({ name: server }, { definition, fingerprint: definition.name }),
  );
  router.setTools(tools);
  return { router, tools };
}

/** What the first tool needs, of the others. */
async function neededBy(definitions, server = "app") {
  const { edges } = await routerOver(definitions, server).router.graph();
  const own = edges.filter(
    ({ prerequisite, from }) => prerequisite && from === `tool:${server}__${definitions[0].name}`,
  );
  return own.map(({ to }) => to.replace(`tool:${server}__`, ""));
}

test.each([
  ["archive_room", "room_id", ["list_rooms", "list_users"], ["list_rooms"]],
  ["getManual", "compatibleLibraryID", ["resolve-library-id"], ["resolve-library-id"]],
  ["close_ticket", "id", ["list_tickets", "tickets_search"], ["tickets_search"]],
  ["edit_issue_comment", "comment_id", ["list_comments", "list_issue_comments"], ["list_issue_comments"]],
  ["tag_company", "companyIds", ["get_companies"], ["get_companies"]],
  ["archive_room", "room_id", ["get_room", "delete_rooms", "list_room_members"], []],
  ["archive_room", "room_grid", ["list_rooms"], []],
  ["rename_app", "app_id", ["app_search"], []],
])("%s, which requires %s, among %j needs %j", async (name, argument, others, needed) => {
  expect(await neededBy([tool(name, "", { [argument]: text }), ...others.map((other) => tool(other, ""))])).toEqual(
    needed,
  );
});

test("an optional id needs nothing, and a lookup that requires the id is no source of it", async () => {
  expect(await neededBy([tool("post", "", { body: text, room_id: text }), tool("list_rooms", "")])).toEqual([]);
  expect(await neededBy([tool("post", "", { room_id: text }), tool("list_rooms", "", { roomId: text })])).toEqual([]);
});

test("an output schema supplies an id, unless it echoes an argument", async () => {
  const outputSchema = { type: "object", properties: { jobId: text } };
  const [poll, echo] = [tool("poll", "", { job_id: text }), tool("get_log", "", { job_id: text }, { outputSchema })];
  expect(await neededBy([poll, echo, tool("start_export", "", {}, { outputSchema })])).toEqual(["start_export"]);
});

test.each([
  ["Call open_session first.", true],
  ["You MUST use the `open_session` tool before calling this.", true],
  ["Takes the handle returned by open_session.", true],
  ["Use open_session to get the session ID.", true],
  ["Call this before open_session.", false],
  ["Do not call open_session first.", false],
  ["After calling open_session, do not use this.", false],
  ["For a long job use open_session instead.", false],
])("a description that says %j: %s", async (description, needed) => {
  expect(await neededBy([tool("work", description), tool("open_session", "")])).toEqual(needed ? ["open_session"] : []);
});

test("tools used together are joined, and use decides between suppliers", async () => {
  const { router, tools } = routerOver([
    tool("post", "", { room_id: text }),
    tool("search_rooms", ""),
    tool("list_rooms", ""),
  ]);
  const usedTogether = [{ first: "app__list_rooms", second: "app__post", count: 3 }];
  const offered = async (request) => {
    const { related } = await router.route(() => true, request.usedTogether);
    const ranking = { hits: [{ tool: tools[0], score: 1, leads: true }], confident: true, mode: "keyword", related };
    return cutRanking(ranking, { query: "post", limit: 5 }).hits[1].tool.name;
  };
  expect([await offered({}), await offered({ usedTogether })]).toEqual(["search_rooms", "list_rooms"]);
  expect((await router.graph(usedTogether)).edges).toContainEqual({
    kind: "works_with",
    from: "tool:app__post",
    to: "tool:app__list_rooms",
    origin: "derived",
    reason: "used together 3 times",
  });
});
