import { expect, test } from "vitest";
import { run } from "../support/commands.js";
import { owner } from "../support/sandbox.js";
import { clean, flagged, ID, rig, toolOn } from "./rig.js";

const CONFLICT = { code: "conflict" };
const other = { ...owner, principal: "another admin" };

test("a release does not lift a hold that was made after the review, in any process", async () => {
  const { box, gateway, release } = await rig([flagged()]);
  const { quarantine } = gateway;
  const elsewhere = await box.open();
  for (const note of ["It leaks", "It still leaks"]) {
    const { tools, servers } = await quarantine.list(owner);
    await elsewhere.quarantine.hold(other, ID, note);
    await expect(quarantine.releaseServer(owner, "up", servers[0].fingerprint)).rejects.toMatchObject(CONFLICT);
    await expect(quarantine.release(owner, ID, tools[0].fingerprint)).rejects.toMatchObject(CONFLICT);
    expect(await quarantine.show(owner, ID)).toMatchObject({ causes: ["flagged", "operator"], note });
  }
  expect((await release()).tool.status).toBe("active");
});

test("the command that a hold prints releases that hold, and no later one", async () => {
  const { box, gateway } = await rig([clean()]);
  const hold = async () => /toolcaddy (.*)\n$/.exec((await run(box, ["quarantine", "hold", ID])).stdout)[1].split(" ");
  const [first, second] = [await hold(), await hold()];
  expect((await run(box, first)).status).toBe(1);
  await expect(gateway.quarantine.release(owner, ID, toolOn(gateway).fingerprint)).rejects.toMatchObject(CONFLICT);
  expect((await run(box, second)).stdout).toBe(`${ID} is active.\n`);
});
