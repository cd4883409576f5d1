// Answers every read, prompt and completion with its own name. Its argument is JSON: { name, gate?, ...its lists }.
// It says nothing until the file `gate` exists.
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const { name, gate, resources = [], resourceTemplates = [], prompts = [] } = JSON.parse(process.argv[2]);
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { resources: {}, prompts: {}, completions: {} },
    serverInfo: { name, version: "1" },
  }),
  "resources/list": () => ({ resources }),
  "resources/templates/list": () => ({ resourceTemplates }),
  "prompts/list": () => ({ prompts }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: name }] }),
  "prompts/get": () => ({ description: name, messages: [] }),
  "completion/complete": () => ({ completion: { values: [name] } }),
};

while (gate && !existsSync(gate)) await setTimeout(20);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
