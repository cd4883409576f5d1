import { expect, test } from "vitest";
import { send, serve } from "../support/http.js";
import { sandbox, tool } from "../support/sandbox.js";

const needs = (key) => ({ type: "object", properties: { [key]: { type: "string" } }, required: [key] });

async function served(rest = {}) {
  const box = sandbox();
  const chat = box.fixture("chat", {
    tools: [
      tool("list_channels", { description: "Lists the channels." }),
      tool("post_message", { description: "Posts a message.", inputSchema: needs("channel_id") }),
      tool("delete_message", { description: "Deletes a message." }),
    ],
  });
  const desk = box.fixture("desk", { tools: [tool("ask_herald", { description: "Hands over a task." })] });
  const rig = await serve(box, {
    mcpServers: {
      chat: {
        ...chat.entry,
        domain: "talk",
        tool_overrides: { post_message: { tags: ["team/news"], conflicts_with: ["delete_message"] } },
      },
      desk: { ...desk.entry, domain: "talk" },
    },
    agents: { herald: { description: "Spreads news", tools: ["chat__post_*"], entry_tool: "desk__ask_herald" } },
    ...rest,
  });
  return { ...rig, graph: (path = "", options = {}) => send(`${rig.url}/api/v1/graph${path}`, options) };
}

const lines = ({ edges }) =>
  edges.flatMap(({ kind, direction, nodes }) => nodes.map(({ id }) => `${direction} ${kind} ${id}`));

test("the overview counts each owner's tools, and a neighbourhood groups a node's edges", async () => {
  const { graph } = await served();
  const [talk] = (await graph()).json.domains;
  expect(talk).toMatchObject({ id: "domain:talk", tools: 4 });
  expect(talk.owners.map(({ id, tools }) => `${id} ${tools}`)).toEqual([
    "server:chat 3",
    "agent:herald 2",
    "server:desk 1",
  ]);
  expect(talk.owners[0].safety).toEqual({ read: 1, write: 1, privileged: 0, destructive: 1 });

  expect(lines((await graph("/neighbourhood?node=tool:chat__post_message")).json)).toEqual([
    "in owns_tool agent:herald",
    "in owns_tool server:chat",
    "out has_capability capability:post:message",
    "out works_with tool:chat__list_channels",
    "out conflicts_with tool:chat__delete_message",
  ]);
  const [owned] = (await graph("/neighbourhood?node=agent:herald&limit=1")).json.edges;
  expect(owned).toMatchObject({ total: 2, nodes: [{ id: "tool:desk__ask_herald", entry: true }] });
  expect((await graph("/neighbourhood?node=chat")).json.code).toBe("not_found");
});

test("a facet is counted without its own filter, and a tag counts for its parents", async () => {
  const { get } = await served();
  const { total, facets } = (await get("registry?facets=2&server=desk")).json;
  expect(total).toBe(1);
  expect(facets.server).toEqual([
    { value: "chat", count: 3 },
    { value: "desk", count: 1 },
  ]);
  expect(facets.domain).toEqual([{ value: "talk", count: 1 }]);
  const tags = (await get("registry?facets=50&text=post")).json.facets.tag;
  expect(tags.map(({ value }) => value)).toEqual(expect.arrayContaining(["team", "team/news"]));
  expect((await get("registry")).json).not.toHaveProperty("facets");
});

test("a caller finds no trace of the tools that are hidden from them, though an admin has just looked", async () => {
  const { graph, get, url } = await served({ profiles: { poster: { allow: { tags: ["team"] } } } });
  const made = await send(`${url}/api/v1/tokens`, { method: "POST", body: { name: "poster", profile: "poster" } });
  const as = { headers: { authorization: `Bearer ${made.json.token}` } };
  const around = "/neighbourhood?node=tool:chat__post_message";
  expect((await graph(around)).raw).toContain("list_channels");

  const replies = [await graph("", as), await graph(around, as), await get("registry?facets=50", as)];
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(replies.map(({ raw }) => raw).join()).not.toMatch(/list_channels|delete_message|herald|desk/);
  expect(replies[0].json.domains).toMatchObject([{ tools: 1, owners: [{ id: "server:chat", tools: 1 }] }]);
  expect((await graph("/neighbourhood?node=tool:chat__list_channels", as)).status).toBe(404);
});
