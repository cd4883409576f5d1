import { setTimeout as sleep } from "node:timers/promises";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test } from "vitest";
import { accept, member, user } from "../approvals/rig.js";
import { errorCodeOf, textOf } from "../support/clients.js";
import { newDatabase, SHARED_POSTGRES } from "../support/postgres.js";
import { owner, sandbox } from "../support/sandbox.js";
import { calling, errorOf, NOTES, outcomesOf, rig } from "./rig.js";

const capabilities = { elicitation: { form: {} } };
const CREATE = ["notes__create_note", {}];
const remove = (id) => ["notes__delete_note", `{"id":${id}}`];
const DONE = { text: "Done" };

async function asksInTheMiddle({ sdk, over, config }) {
  const { client, model, delegate, ran } = await rig({ sdk, over, capabilities, config });
  const answers = [accept(), accept(), { action: "decline" }];
  const asked = [];
  client.setRequestHandler(sdk === "1.x" ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
    asked.push(params.message);
    return answers.shift();
  });
  model.will(calling(CREATE), calling(remove(1), remove(2)), DONE, calling(remove(3), CREATE));

  expect((await delegate()).content[0].text).toBe("Done");
  expect(asked[0]).toMatch(/notes__delete_note \(destructive\).*"id": 1/s);
  expect(errorCodeOf(await delegate())).toBe("approval_declined");
  expect([ran(), model.requests.length]).toEqual([["create_note", "delete_note", "delete_note"], 4]);
}

test.each([
  { sdk: "1.x", over: "stdio" },
  { sdk: "2.x modern", over: "stdio" },
  { sdk: "1.x", over: "http" },
  { sdk: "2.x modern", over: "http" },
])("$sdk over $over: the user is asked in the middle, nothing is redone, and a refusal ends it", asksInTheMiddle);

test("a client that can't be asked gets an id, and the task goes on once it is approved", async () => {
  const { model, delegate, call, gateway, ran, notes } = await rig({ provider: "anthropic" });
  model.will(calling(CREATE, remove(7), ["notes__get_note", {}]), DONE);
  const stopped = await delegate();
  const { code, approval_id, resume } = errorOf(stopped);
  expect(code).toBe("approval_required");
  expect(textOf(stopped)).toMatch(new RegExp(`toolcaddy approve ${approval_id}.*"resume": "${resume}"`));
  expect(textOf(stopped)).not.toContain("identical call");
  expect(outcomesOf(stopped)).toEqual(["notes__create_note ok", "notes__delete_note approval_required"]);

  expect(errorOf(await call(NOTES, { resume }))).toMatchObject({ code, approval_id, resume });
  await expect(gateway.delegation.run(member, { domain: "notes", resume }, {})).rejects.toMatchObject({
    code: "not_found",
  });
  await gateway.approvals.approve(owner, approval_id);
  const finished = await call(NOTES, { resume });
  expect(outcomesOf(finished)).toEqual(["notes__create_note ok", "notes__delete_note ok", "notes__get_note ok"]);
  expect([ran(), model.requests.length]).toEqual([["create_note", "delete_note", "get_note"], 2]);
  expect(notes.received("tools/call")[1].params.arguments).toEqual({ id: 7 });
  expect(errorCodeOf(await call(NOTES, { resume }))).toBe("not_found");
});

test("policy has the last word, and the time that a person takes is not counted", async () => {
  const { model, gateway } = await rig({
    config: { policy: { destructive: "allow", write: "confirm" }, delegate: { timeout_seconds: 3 } },
  });
  await gateway.sync();
  await gateway.search.warm();
  model.will(calling(remove(1), CREATE), DONE);
  const request = { domain: "notes", task: "Tidy" };
  const { peer, asked } = user(() => sleep(3100, accept()));
  expect(await gateway.delegation.run(owner, request, { peer })).toMatchObject({ answer: "Done", error: undefined });
  expect(asked).toMatchObject([{ message: expect.stringContaining("notes__create_note") }]);
});

describe.skipIf(!SHARED_POSTGRES)("with several nodes", () => {
  test("a question keeps the work on its node, so that nothing is redone", async () => {
    await asksInTheMiddle({ sdk: "2.x modern", over: "http", config: { database_url: await newDatabase() } });
  });

  test("any node resumes what waited for an approval", async () => {
    const { model, gateway, config, ran } = await rig({ config: { database_url: await newDatabase() } });
    const other = await sandbox().open(config);
    model.will(calling(CREATE, remove("9007199254740993")), DONE);
    const { error } = await gateway.delegation.run(member, { domain: "notes", task: "Tidy" }, {});
    await other.approvals.approve(owner, error.details.approval_id);
    const { answer } = await other.delegation.run(member, { domain: "notes", resume: error.details.resume }, {});
    expect([answer, ran()]).toEqual(["Done", ["create_note", "delete_note"]]);
    expect(model.requests[1].results[1]).toContain('{"id":9007199254740993}');
  });
});
