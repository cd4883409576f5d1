import { afterAll, expect, onTestFinished, test } from "vitest";
import { BROWSER, launchBrowser } from "../support/browser.js";
import { TOKEN } from "../support/http.js";

export const browserTest = test.skipIf(!BROWSER);

/** Call this at the top of a test file. Its tests share one browser, and each gets a fresh profile. */
export function useBrowser() {
  let launching;
  afterAll(async () => (await launching)?.close());

  /** Opens an address, signed in unless `token` is null. The test fails on any script error or CSP violation. */
  return async function visit(url, { token = TOKEN, ...options } = {}) {
    launching ??= launchBrowser();
    const context = await (await launching).newContext({ viewport: { width: 1280, height: 800 }, ...options });
    context.setDefaultTimeout(20_000);
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on("console", (message) => {
      // The browser logs each refusal by the API, and a gateway that is gone, both of which a page explains.
      const refusal = /^Failed to load resource/.test(message.text()) && message.location().url.includes("/api/v1/");
      if (message.type() === "error" && !refusal && !message.text().includes("net::ERR_CONNECTION"))
        faults.push(message.text());
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    if (token)
      await context.addInitScript((value) => location.host && sessionStorage.setItem("toolcaddy.token", value), token);
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

/** Waits until a text is shown. */
export const sees = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (within, name) => within.getByRole("button", { name }).click();
