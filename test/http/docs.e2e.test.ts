import { expect } from "vitest";
import { browserTest, useBrowser } from "../dashboard/rig.js";
import { serve } from "../support/http.js";
import { sandbox } from "../support/sandbox.js";

const visit = useBrowser();

browserTest("the API page shows a route's keys, and asks no other host for anything", async () => {
  const { url } = await serve(sandbox());
  const page = await visit("about:blank", { token: null });
  // Swagger UI resolves the whole description at the first click, which is slow on a busy machine.
  page.setDefaultTimeout(90_000);
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${url}/docs`);
  await page.getByText("Find the tools for a need").click();
  await page.getByText("min_score").first().waitFor();
  expect([...origins]).toEqual([url]);
});
