import { expect } from "vitest";
import { serve } from "../support/http.js";
import { callOn, owner, sandbox, tool } from "../support/sandbox.js";
import { browserTest, press, sees, useBrowser } from "./rig.js";

const visit = useBrowser();

browserTest("a report is read, copied and dismissed", async () => {
  const box = sandbox();
  const { url, gateway } = await serve(box, {
    mcpServers: { notes: box.fixture("notes", { tools: [tool("get_note")] }).entry },
  });
  await gateway.find(owner, { query: "read a note", limit: 5 });
  await callOn(gateway, "notes__get_note", { error: { code: 1, message: "The index is locked" } }).catch(() => {});
  const problem = {
    summary: "get_note fails on <b>every</b> note",
    details: "The user wanted a note.\nEach call failed.",
  };
  const id = await gateway.problemReports.record(owner, problem);

  const page = await visit(`${url}/#/reports`, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("link", { name: problem.summary }).click();
  await sees(page.getByRole("table"), "read a note");
  await press(page, "Copy issue text");
  await sees(page, "Copied the issue text.");
  const { issue } = await gateway.problemReports.get(owner, id);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(issue.body);
  await press(page, "Dismiss report");
  await sees(page, '"report_problem": true');
  expect(await gateway.problemReports.list(owner)).toEqual([]);
});
