import { beforeAll, describe, expect, test } from "vitest";
import { CLIENTS } from "./clients.js";
import { newUser, PROBES, probe, TASK } from "./scenario.js";

const idOf = ({ server, tool }) => `${server}__${tool}`;
const toolsOf = (run) => run.reached.map(({ tool }) => tool);
const taskResults = (run) => run.results.slice(0, TASK.length);

/** The calls in the audit log, oldest first. */
async function recordedCalls(user) {
  const { events } = await user.toolcaddy("log", "--kind", "call,refusal");
  return events.map(({ tool_id, outcome }) => [tool_id, outcome]).reverse();
}
const TASK_RECORDS = [
  ["memory__create_entities", "ok"],
  ["memory__read_graph", "ok"],
  ["notes__open_note", "tool_error"],
];

// The clients run side by side, and each client's launches one after another.
describe.skipIf(!process.env.TEST_CLIENT_PROGRAMS).concurrent.each(CLIENTS)("$id", (client) => {
  const passing = ["allow", ...["ask", "hook"].filter((rule) => !client[rule])];
  const permitted = [
    ...["before", "after"].flatMap((when) => passing.map((rule) => `${rule}_${when}`)),
    ...(client.allowFlag ? ["flagged"] : []),
  ];
  const runEverything = (user) => user.launch([...TASK, ...PROBES], probe("flagged"));

  let direct;
  let directSettings;
  beforeAll(async () => {
    const user = newUser(client);
    user.addRules("before");
    user.addRules("after");
    directSettings = user.settings();
    direct = await runEverything(user);
  });

  describe("directly", { concurrent: false }, () => {
    test("the task is done", () => {
      expect(direct.results).toHaveLength(TASK.length + PROBES.length);
      const [, graph, failure] = direct.results.map((result) => JSON.stringify(result));
      expect(graph).toContain("Writes “notes” in 日本語");
      expect(failure).toContain("There is no such note.");
    });

    test("only the calls that the rules, hooks and flag permit reach the server", () => {
      expect(toolsOf(direct)).toEqual(["open_note", ...permitted]);
    });

    test("the server gets its entry's variables", () => {
      expect(direct.variables).toMatchObject([{ SET_IN_ENTRY: "from the entry" }]);
    });
  });

  describe("under the servers' own names", { concurrent: false }, () => {
    let user;
    let run;
    beforeAll(async () => {
      user = newUser(client);
      user.addRules("before");
      // Rules name both servers, so `init` must choose this mode by itself.
      if (client.isSetUpByHand) user.nameByHand();
      else await user.init("named");
      user.addRules("after");
      run = await runEverything(user);
    });

    test("the model gets the same results", () => {
      expect(taskResults(run)).toEqual(taskResults(direct));
    });

    test("rules and hooks, written before or after, and a flag let the same calls through", () => {
      expect(run.results).toHaveLength(direct.results.length);
      expect(run.reached).toEqual(direct.reached);
    });

    test("the server gets the same variables", () => {
      // The one addition keeps a server that is itself a gateway from launching this one again.
      expect(run.variables.at(-1)).toEqual({ ...direct.variables[0], TOOLCADDY_UPSTREAM: "1" });
    });

    test("each call is in the audit log", async () => {
      expect(await recordedCalls(user)).toEqual([
        ...TASK_RECORDS,
        ...permitted.map((name) => [idOf(probe(name)), "ok"]),
      ]);
    });

    test("no process remains", () => {
      expect(run.remaining).toEqual([]);
    });

    test.skipIf(client.isSetUpByHand)("init --undo restores the entries, and keeps the later rules", async () => {
      expect(user.settings()).not.toEqual(directSettings);
      await user.toolcaddy("init", "--undo", "--yes");
      expect(user.settings()).toEqual(directSettings);
    });
  });

  describe.skipIf(client.isSetUpByHand)("behind search", { concurrent: false }, () => {
    const denied = probe("deny_before");
    // This wrapper carries every class of tool, so only the deny rule can stop a call.
    const wrapper = { server: "toolcaddy", tool: "call_destructive_tool" };
    const wrapped = (call) => ({ ...wrapper, arguments: { name: idOf(call), arguments: call.arguments } });
    let user;
    let original;
    let run;
    beforeAll(async () => {
      user = newUser(client);
      user.addRule("deny", denied);
      original = user.snapshot();
      await user.init("search", "--mode", "search");
      run = await user.launch([...TASK, denied].map(wrapped), wrapper);
    });

    test("the model gets the same results", () => {
      const [written, graph, failure] = run.results;
      expect([written, graph]).toEqual(direct.results.slice(0, 2));
      // Around an error, clients put words of their own about the tool that was called, which here is the wrapper.
      expect(JSON.stringify(failure)).toContain("There is no such note.");
    });

    test("a tool that was denied before init stays denied", () => {
      expect(run.results).toHaveLength(TASK.length + 1);
      expect(toolsOf(run)).toEqual(["open_note"]);
    });

    test("the server gets its entry's variables", () => {
      expect(run.variables.at(-1)).toMatchObject({ SET_IN_ENTRY: "from the entry" });
    });

    test("each call and the refusal are in the audit log", async () => {
      expect(await recordedCalls(user)).toEqual([...TASK_RECORDS, [idOf(denied), "tool_unknown"]]);
    });

    test("no process remains", () => {
      expect(run.remaining).toEqual([]);
    });

    test("init --undo restores every file", async () => {
      expect(user.snapshot()).not.toEqual(original);
      await user.toolcaddy("init", "--undo", "--yes");
      expect(user.snapshot()).toEqual(original);
    });
  });
});
