import { countTokens } from "gpt-tokenizer";
import { toolId } from "../src/domain/ids.js";
import { foundAt } from "../src/features/evaluation/metrics.js";
import { callForText, connect, syncedGateway } from "./support/gateway.js";
import { definitionOf, replayServers } from "./support/replay.js";
import { median, printTable } from "./support/report.js";
import { loadSet } from "./support/sets.js";

/** What a model reads, through a real MCP client and a warm `toolcaddy serve` with the workplace catalog. */
export async function tokens(): Promise<void> {
  const { tools } = await loadSet("workplace");
  const judgedIds = new Map(tools.map((tool) => [toolId(tool.server, tool.name), tool.id]));
  const upstreams = await replayServers(tools);
  const gateway = await syncedGateway({ mcpServers: upstreams.mcpServers });
  const requestsAtSync = upstreams.requests();

  const client = await connect(gateway.command("serve"));
  const listed = (await client.listTools()).tools;
  const rows = [];
  for (const set of ["workplace-guided", "workplace-unguided", "workplace"]) {
    const replies = [];
    for (const { query, needs } of (await loadSet(set)).queries) {
      const text = await callForText(client, "find_tools", { query });
      const reply = JSON.parse(text) as { tools: { name: string }[]; note?: string };
      const ranked = reply.tools.map(({ name }) => judgedIds.get(name) ?? name);
      replies.push({ needs, ranked, tokens: countTokens(text), byKeyword: /keyword/i.test(reply.note ?? "") });
    }
    const sizes = replies.map((reply) => reply.tokens);
    rows.push({
      Queries: set,
      "found@5": foundAt(5, replies),
      "Median tokens": median(sizes),
      "Most tokens": Math.max(...sizes),
      "Ranked without vectors": replies.filter((reply) => reply.byKeyword).length,
      "Requests to upstreams": upstreams.requests() - requestsAtSync,
    });
  }
  await client.close();
  upstreams.close();

  printTable("The always-on tool list", [
    { List: "Every tool", Tools: tools.length, Tokens: countTokens(JSON.stringify(tools.map(definitionOf))) },
    { List: "Toolcaddy", Tools: listed.length, Tokens: countTokens(JSON.stringify(listed)) },
  ]);
  printTable("find_tools replies, from a warm start", rows);
}
