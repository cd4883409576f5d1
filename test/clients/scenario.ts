// One user's servers, rules and task, which the tests run in each client with and without Toolcaddy.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { FIXTURE_SERVER } from "../support/in-process.js";
import { CLI, referenceServer, tool } from "../support/sandbox.js";
import { newMachine } from "./machine.js";

const TOOLCADDY_CONFIG = ".config/toolcaddy/config.json";

const ADA = { name: "Ada", entityType: "person", observations: ["Writes “notes” in 日本語"] };
const saying = (text, rest = {}) => ({ result: { content: [{ type: "text", text }], ...rest } });

/** The work itself: a write and a read on the real memory server, and a tool's own error. */
export const TASK = [
  { server: "memory", tool: "create_entities", arguments: { entities: [ADA] } },
  { server: "memory", tool: "read_graph", arguments: {} },
  { server: "notes", tool: "open_note", arguments: saying("There is no such note.", { isError: true }) },
];

/** A call of one of the tools that exist only to be named by a rule. */
export const probe = (name) => ({ server: "notes", tool: name, arguments: saying(`${name} ran.`) });

/** With nobody to ask, all of these but the first stop a call. */
const RULES = ["allow", "deny", "ask", "hook"];

/** Each probe is named for its rule, and for whether that is written before or after `init`. */
export const PROBES = [
  ...["before", "after"].flatMap((when) => RULES.map((rule) => `${rule}_${when}`)),
  "flagged",
  "unruled",
].map(probe);

/** A machine on which `client` launches both servers itself, and has no rules yet. */
export function newUser(client) {
  const machine = newMachine();
  const script = join(machine.home, "notes.json");
  const inputSchema = { type: "object", properties: { result: { type: "object" } } };
  const names = ["open_note", ...PROBES.map((call) => call.tool)];
  const servers = {
    memory: { ...referenceServer("memory"), env: { MEMORY_FILE_PATH: join(machine.home, "memory.jsonl") } },
    notes: { command: process.execPath, args: [FIXTURE_SERVER, script], env: { SET_IN_ENTRY: "from the entry" } },
  };
  machine.add({
    "notes.json": { tools: names.map((name) => tool(name, { inputSchema })), quiet: true },
    [TOOLCADDY_CONFIG]: { embeddings: "none" },
    ...client.settings(servers),
  });
  const named = (call) => ({ ...call, name: client.toolName(call.server, call.tool) });

  /** `kind` is one of RULES. A client may lack that kind. */
  function addRule(kind, call) {
    if (client[kind]) machine.add(client[kind](named(call)));
  }

  /** A server's variables, less what differs from one home or run to the next. */
  const comparable = (env) =>
    Object.fromEntries(
      Object.entries(env).map(([name, value]) => [
        name,
        client.perRun?.test(name) ? "set" : value.replaceAll(machine.home, "~").replace(/(?<=codex-arg0)\w+/, ""),
      ]),
    );

  const eachFile = (read) =>
    Object.fromEntries(
      [...machine.files].map((file) => [file, file === client.stateFile ? machine.read(file).mcpServers : read(file)]),
    );

  return {
    ...machine,
    addRule,

    /** The text of each settings file. Of the file where the client keeps its state, only the servers count. */
    snapshot: () => eachFile(machine.text),

    /** The same as values, which can be compared with another user's. */
    settings: () => JSON.parse(JSON.stringify(eachFile(machine.read)).replaceAll(machine.home, "~")),

    /** Runs `init`, which must move both servers in this mode. */
    async init(mode, ...flags) {
      const report = await machine.toolcaddy("init", "--yes", ...flags);
      expect(report.servers).toMatchObject(Object.keys(servers).map((name) => ({ name, moved: true, mode })));
    },

    /** What `init --mode named` does, for a client that it doesn't know. */
    nameByHand() {
      for (const [name, entry] of Object.entries(servers)) {
        machine.add({ [TOOLCADDY_CONFIG]: { mcpServers: { [name]: { ...entry, from_client: true } } } });
        const relay = { ...entry, command: process.execPath, args: [CLI, "serve", "--server", name] };
        machine.add(client.settings({ [name]: relay }), { replaceLists: true });
      }
    },

    /** `when` is before or after. Each probe is first allowed, so that only its own rule can stop it. */
    addRules(when) {
      if (when === "before") for (const call of TASK) addRule("allow", call);
      for (const rule of RULES) {
        for (const kind of new Set(["allow", rule])) addRule(kind, probe(`${rule}_${when}`));
      }
    },

    /** Runs the client, whose model makes `calls`. A flag allows `flagged`, where the client has one. */
    async launch(calls, flagged) {
      writeFileSync(`${script}.log`, "");
      const args = [
        ...client.args([...new Set(calls.map(({ server }) => server))]),
        ...(client.allowFlag?.(named(flagged)) ?? []),
      ];
      const program = join(process.env.TEST_CLIENT_PROGRAMS, client.program);
      const { results, remaining } = await machine.run(program, args, { env: client.env, calls: calls.map(named) });
      const log = readFileSync(`${script}.log`, "utf8").split("\n").slice(0, -1);
      const received = (method) =>
        log.map((line) => JSON.parse(line)).flatMap((message) => (message.method === method ? message.params : []));
      return {
        /** What the model was told of each call. */
        results,
        /** The processes that outlived the client. */
        remaining,
        /** The calls that reached the notes server. */
        reached: received("tools/call").map((call) => ({ tool: call.name, arguments: call.arguments })),
        /** The notes server's variables, at each launch. */
        variables: received("launched").map(({ env }) => comparable(env)),
      };
    },
  };
}
