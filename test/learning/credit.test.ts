import { expect, test } from "vitest";
import { ownerCaller } from "../../src/domain/caller.js";
import { owner } from "../support/sandbox.js";
import { desk, FAILS, INCIDENT, skip, TICKET, WEATHER } from "./rig.js";

test("a call teaches the step that its tool answered, once for each find", async () => {
  const { find, call, lessons } = await desk().open();
  await find("open a ticket; weather in a city");
  await call(WEATHER);
  await call(WEATHER);
  expect(await lessons()).toEqual([[WEATHER, "weather in a city", 1]]);
});

test("a tool's own error counts against it, until a second attempt succeeds", async () => {
  const { find, call, lessons } = await desk().open();
  await find("open a ticket");
  await call(TICKET, { args: FAILS });
  expect(await lessons()).toEqual([[TICKET, "open a ticket", -0.5]]);
  await call(TICKET);
  await call(TICKET, { args: FAILS });
  expect(await lessons()).toEqual([[TICKET, "open a ticket", 1]]);
});

test("outages, refusals and cancellations teach nothing", async () => {
  const { gateway, find, call } = await desk().open();
  await find("open a ticket");
  const codeOf = (options) => call(TICKET, options).catch(({ code }) => code);
  expect(await codeOf({ wrapper: "call_read_tool" })).toBe("wrong_wrapper");
  expect(await codeOf({ args: { sleepMs: 5000 }, signal: AbortSignal.timeout(20) })).toBe("cancelled");
  expect(await codeOf({ args: { exitWith: 1 } })).toMatch(/^upstream_/);
  expect(await gateway.learning.list(owner)).toEqual([]);
});

test("credit needs the same caller, a returned tool and a recent find", async () => {
  const { find, call, lessons } = await desk().open();
  const { queryId } = await find("open a ticket");
  const stranger = { ...owner, principal: "other" };
  await call(WEATHER);
  await call(TICKET, { caller: stranger });
  await call(TICKET, { caller: stranger, queryId });
  skip({ minutes: 11 });
  await call(TICKET);
  expect(await lessons()).toEqual([]);
  await call(TICKET, { queryId });
  expect(await lessons()).toEqual([[TICKET, "open a ticket", 1]]);
});

test("of several searches, the one that ranked the tool highest gets the credit", async () => {
  const { find, call, lessons } = await desk().open();
  await find("page the engineer about an incident");
  expect((await find("help desk ticket")).hits.map(({ tool }) => tool.id)).toContain(INCIDENT);
  await call(INCIDENT);
  expect(await lessons()).toEqual([[INCIDENT, "page the engineer about an incident", 1]]);
});

test("a search that missed is taught too when it is reworded, but not one for another need", async () => {
  const { find, call, first, lessons } = await desk().open();
  await find("book flights");
  expect(await first("sev1 outage")).toBeUndefined();
  await find("sev1 outage incident");
  await call(INCIDENT);
  expect(await lessons()).toEqual([
    [INCIDENT, "sev1 outage incident", 1],
    [INCIDENT, "sev1 outage", 0.5],
  ]);
  expect(await first("sev1 outage")).toBe(INCIDENT);
});

test("a search that leads to a call of its own turns out not to have missed", async () => {
  const { find, call, lessons } = await desk().open();
  await find("create ticket");
  await find("create incident");
  await call(INCIDENT);
  expect(await lessons()).toContainEqual([INCIDENT, "create ticket", 0.5]);
  await call(TICKET);
  expect((await lessons()).sort()).toEqual([
    [INCIDENT, "create incident", 1],
    [TICKET, "create ticket", 1],
  ]);
});

test("a named find counts once, even if another process has yet to store it", async () => {
  const { open } = desk();
  const [one, other] = [await open(), await open()];
  const caller = ownerCaller("http");
  await other.call(WEATHER, { caller });
  const { queryId } = await one.find("open a ticket", caller);
  await other.call(TICKET, { caller, queryId });
  await other.gateway.close();
  expect(await one.lessons()).toEqual([[TICKET, "open a ticket", 1]]);
  await one.call(TICKET, { caller, queryId });
  expect(await one.lessons()).toEqual([[TICKET, "open a ticket", 1]]);
});

test("one editor window's find doesn't claim another's call", async () => {
  const { open } = desk();
  const [one, other] = [await open(), await open()];
  const caller = ownerCaller("stdio");
  await one.find("open a ticket", caller);
  await one.gateway.close();
  await other.call(TICKET, { caller });
  expect(await other.lessons()).toEqual([]);
});
