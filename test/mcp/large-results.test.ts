import { expect, test } from "vitest";
import { filledIn, withPlaceholders } from "../../src/mcp/large-results.js";

test("the SDK sees all of a result that it adapts, and a placeholder is filled only for its own request", async () => {
  const long = [{ type: "text", text: "é".repeat(100_000) }];
  const result = { content: long, structuredContent: { long }, tools: long, inputRequests: { long }, _meta: { long } };
  const [request, other] = [new Request("http://localhost"), new Request("http://localhost")];
  const shown = await withPlaceholders(result, request);
  expect(Object.keys(result).filter((key) => shown[key] !== result[key])).toEqual(["content", "structuredContent"]);

  const text = JSON.stringify(shown);
  expect(filledIn(text, request).join("") === JSON.stringify(result)).toBe(true);
  expect(filledIn(text, other)).toEqual([text]);
});
