import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { serve } from "../support/http.js";
import { referenceServer, sandbox, tool } from "../support/sandbox.js";
import { browserTest, press, sees, useBrowser } from "./rig.js";

const visit = useBrowser();
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

browserTest("a search explains its hits, and a destructive one is checked, confirmed, approved and run", async () => {
  const box = sandbox();
  const { url } = await serve(box, { mcpServers: { files: referenceServer("filesystem", box.files) } });
  const page = await visit(`${url}/#/playground`);
  const searches = [];
  page.on("request", (request) => request.url().endsWith("/discover") && searches.push(request.postDataJSON().query));
  await page.getByLabel("What do you need?").fill("write a file");
  await press(page, "Add a step");
  await page.keyboard.type("create a directory\n");
  const hit = page.getByRole("listitem").filter({ hasText: "files__write_file" });
  await sees(hit, "for “write a file”");
  await sees(page, "By keyword only");
  await sees(page.getByRole("row", { name: /^Keyword/ }), /^\+\d\.\d\d$/);

  const file = join(box.files, "note.txt");
  await press(hit, "Try files__write_file");
  await page.getByLabel(/^path/).fill(file);
  await press(page, "Dry run");
  await sees(page.locator(".field", { has: page.getByLabel(/^content/) }), "This is required");
  await page.locator("[aria-invalid=true]:focus").fill("two\nlines");
  await press(page, "Dry run");
  await sees(page, "The call would need approval first.");
  await press(page, /^Run$/);
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  await press(page, /^Run$/);
  await press(page, "Yes, run it");
  await sees(page, "This call needs approval");
  expect(existsSync(file)).toBe(false);
  await press(page, "Approve and run");
  await sees(page, "Succeeded");
  expect(readFileSync(file, "utf8")).toBe("two\nlines");

  await hit.getByRole("link").click();
  await sees(page, "Versions");
  await page.goBack();
  await hit.waitFor();
  expect(searches).toEqual(["write a file; create a directory"]);
});

browserTest("a form sends what was typed and no more, and shows any result as data", async () => {
  const box = sandbox();
  const inputSchema = {
    type: "object",
    required: ["id"],
    properties: {
      id: { type: "integer" },
      size: { type: "integer", default: 10 },
      mode: { enum: ["fast", 2] },
      loud: { type: "boolean" },
      lines: { type: "array", items: { $ref: "#/$defs/line" } },
      note: { anyOf: [{ $ref: "#/$defs/line" }, { type: "null" }] },
      result: {},
    },
    $defs: { line: { type: "object", properties: { count: { type: "number", minimum: 1 } } } },
  };
  const server = box.fixture("shop", { tools: [tool("get_order", { inputSchema })] });
  const { url } = await serve(box, { mcpServers: { shop: server.entry } });
  const page = await visit(`${url}/#/playground?tool=shop__get_order`);
  await page.getByLabel(/^id/).fill("9007199254740993");
  await page.getByLabel(/^mode/).selectOption("2");
  await page.getByLabel(/^loud/).selectOption("false");
  await press(page, "Add an item to lines");
  await page.getByLabel(/^count/).fill("0");
  await press(page, /^Run$/);
  await sees(page.getByRole("group", { name: /^lines\[0\]/ }), /^This must be/);
  await page.getByLabel(/^count/).fill("1.5");
  await press(page, /^JSON$/);
  await press(page, /^Form$/);
  await press(page, /^Run$/);
  await sees(page, '"arguments":{"id":9007199254740993,"mode":2,"loud":false,"lines":[{"count":1.5}]}');

  const content = [
    { type: "text", text: "<img src=x> plain" },
    { type: "image", mimeType: "image/png", data: PIXEL },
    { type: "image", mimeType: "image/svg+xml", data: btoa("<svg/>") },
    { type: "audio", mimeType: "audio/wav", data: btoa("noise") },
    { type: "resource_link", name: "report", uri: "file:///report.txt" },
    { type: "resource", resource: { uri: "file:///page.html", mimeType: "text/html", text: "<b>bold</b>" } },
  ];
  await page.getByLabel(/^result/).fill(JSON.stringify({ content }));
  await press(page, /^Run$/);
  const outcome = page.getByRole("region", { name: "Outcome" });
  for (const text of ["<img src=x> plain", "can't be shown", "Play", "file:///report.txt", "<b>bold</b>"]) {
    await sees(outcome, text);
  }
  await outcome.locator("canvas[width='1']").waitFor();
  expect(await outcome.locator("img, a, b").count()).toBe(0);
});
