import { expect, test } from "vitest";
import { connectClient } from "../support/clients.js";
import { run } from "../support/commands.js";
import { sandbox, tool } from "../support/sandbox.js";

const uri = "ui://app/main.html";
const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };

test("in a flat list, a tool's page is its own server's, and the server hears that the client shows apps", async () => {
  const box = sandbox();
  const script = { tools: [tool("show", { _meta: { ui: { resourceUri: uri } } })], resources: [{ uri, name: "main" }] };
  const [a, b] = [box.fixture("a", script), box.fixture("b", script)];
  box.writeConfig({ tool_exposure_mode: "direct_flat", mcpServers: { a: a.entry, b: b.entry } });
  await run(box, ["sync"]);
  const { client } = await connectClient(box, { capabilities: { extensions } });

  const page = (await client.listTools()).tools.find(({ name }) => name === "b__show")._meta.ui.resourceUri;
  expect(page).toBe(`ui://toolcaddy/b/${uri}`);
  // The scripted server can't read resources, but it notes the request.
  await expect(client.readResource({ uri: page })).rejects.toMatchObject({ code: -32601 });
  expect(b.received("resources/read").map(({ params }) => params.uri)).toEqual([uri]);
  expect(a.received("resources/read")).toEqual([]);
  expect(b.received("initialize").at(-1).params.capabilities.extensions).toEqual(extensions);
});
