import { describe, expect, test } from "vitest";
import { caller, realCount, syncedWith, tool } from "../reply/rig.js";
import { billingAgent, chat, desk, ledger, manuals } from "./catalog.js";

const names = ({ tools }) => tools.map(({ name }) => name);
const requiring = (...requires) => ({ tools: chat, tool_overrides: { post_message: { requires } } });

describe("a prerequisite", () => {
  test("that is declared stands right after its hit, marked, as a signature, within every limit and budget", async () => {
    const { find, text, gateway } = await syncedWith({
      chat: requiring("auth__sign_in"),
      auth: { tools: [tool("sign_in", "Opens a session.", { user: { type: "string" } })] },
    });
    const query = "post message";
    expect((await find({ query, limit: 2 })).tools).toEqual([
      expect.objectContaining({ name: "chat__post_message", inputSchema: expect.anything() }),
      {
        name: "auth__sign_in",
        description: "Opens a session.",
        signature: "(user: string)",
        needed_for: "chat__post_message",
        call_with: "call_tool",
      },
    ]);
    expect(names(await find({ query, limit: 1 }))).toEqual(["chat__post_message"]);
    expect(names(await find({ query: `${query}; translate message`, limit: 2 })).sort()).toEqual([
      "chat__post_message",
      "chat__translate_message",
    ]);
    expect(names(await find({ query, domain: "chat" }))).not.toContain("auth__sign_in");

    const scores = (await gateway.find(caller, { query, limit: 8 })).hits.map(({ score }) => score);
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));

    const exact = realCount(await text({ query, limit: 2 }));
    expect(await text({ query, limit: 2, max_tokens: exact })).toBe(await text({ query, limit: 2 }));
    for (let budget = 12; budget < exact; budget++) {
      const reply = await text({ query, limit: 2, max_tokens: budget });
      expect(realCount(reply)).toBeLessThanOrEqual(budget);
      expect(names(JSON.parse(reply))[0]).not.toBe("auth__sign_in");
    }
  });

  test("that policy denies leaves no trace", async () => {
    const admin = { tools: [tool("purge_cache", "Wipes it.")] };
    const { text } = await syncedWith(
      { chat: requiring("admin__purge_cache"), admin },
      { policy: { destructive: "deny" } },
    );
    const reply = await text({ query: "post message" });
    expect(reply).toContain("chat__post_message");
    expect(reply).not.toMatch(/purge_cache|needed_for/);
  });

  test("that a description states is offered, and one inferred from an id waits behind the first five hits", async () => {
    const { find } = await syncedWith({ chat: { tools: chat }, manuals: { tools: manuals } });
    expect((await find({ query: "fetch documentation" })).tools[1]).toMatchObject({
      name: "manuals__resolve-library-id",
      needed_for: "manuals__read-manual",
    });
    expect((await find({ query: "post message" })).tools[5]).toMatchObject({
      name: "chat__list_channels",
      needed_for: "chat__post_message",
    });
    expect(names(await find({ query: "post message", limit: 5 }))).not.toContain("chat__list_channels");
  });

  test("is not derived for a tool that declares none", async () => {
    const { text } = await syncedWith({ chat: requiring() });
    expect(await text({ query: "post message" })).not.toContain("needed_for");
  });
});

describe("a parent", () => {
  const servers = { chat: { tools: chat }, ledger: { tools: ledger }, desk: { tools: desk } };
  const agents = { billing: billingAgent };

  test("agent is found by its description, and offered beside a tool that it owns", async () => {
    const { find } = await syncedWith(servers, { agents });
    const described = await find({ query: "settle a chargeback dispute" });
    expect(names(described)[0]).toBe("desk__ask_morgan");
    expect(described.note).toBeUndefined();
    expect((await find({ query: "refund charge" })).tools.slice(0, 2)).toMatchObject([
      { name: "ledger__refund_charge" },
      { name: "desk__ask_morgan", agent_for: "ledger__refund_charge" },
    ]);
    expect(names(await find({ query: "post message" }))).not.toContain("desk__ask_morgan");
    expect(names(await find({ query: "chargeback dispute", domain: "chat" }))).toEqual([]);
  });

  test("agent is found by meaning, but does not outrank the very tool", async () => {
    const legal = {
      description: "Reviews contracts and advises on lawsuits",
      tools: [],
      entry_tool: "desk__ask_robin",
    };
    const { find, gateway } = await syncedWith(
      { ...servers, desk: { tools: [...desk, tool("ask_robin", "Hands over.")] } },
      { agents: { ...agents, counsel: legal }, embeddings: {} },
    );
    await gateway.search.warm();
    expect(names(await find({ query: "I need an attorney because we are being sued" }))[0]).toBe("desk__ask_robin");
    expect(names(await find({ query: "refund a payment" }))[0]).toBe("ledger__refund_charge");
    expect((await find({ query: "weather forecast for tomorrow" })).note).toContain("Probably no tool fits");
  });

  test("domain or server leads to its tools", async () => {
    const { find } = await syncedWith(
      {
        ...servers,
        ledger: { tools: ledger, domain: "money" },
        manuals: { tools: manuals, description: "Framework reference" },
      },
      { domains: { money: { description: "Bookkeeping and accounts receivable" } } },
    );
    expect(names(await find({ query: "bookkeeping" })).sort()).toEqual([
      "ledger__refund_charge",
      "ledger__void_invoice",
    ]);
    expect(names(await find({ query: "framework" })).sort()).toEqual([
      "manuals__read-manual",
      "manuals__resolve-library-id",
    ]);
  });

  test("agent whose entry tool is missing harms no search", async () => {
    const { find } = await syncedWith({ ledger: { tools: ledger } }, { agents });
    expect(names(await find({ query: "refund charge" }))).toEqual(["ledger__refund_charge"]);
  });
});
