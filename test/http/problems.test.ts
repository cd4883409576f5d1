import { expect, test } from "vitest";
import { send, serve, TOKEN } from "../support/http.js";
import { sandbox } from "../support/sandbox.js";

const DISCOVER = "/api/v1/tools/discover";
const post = (body, headers = {}) => ({ method: "POST", body, headers });

test.each([
  ["an unknown route", "/api/v2", {}, 404, "not_found", "/api/v2"],
  ["the wrong method", DISCOVER, {}, 405, "method_not_allowed", "POST"],
  ["a malformed URL", "/api/v1/tools/registry/%zz", {}, 400, "request_invalid", "%zz"],
  ["malformed JSON", DISCOVER, post("{query"), 400, "request_invalid", "not valid JSON"],
  ["bytes that aren't UTF-8", DISCOVER, post(Buffer.from('{"query":"é"}', "latin1")), 400, "request_invalid", "utf-8"],
  ["a form", DISCOVER, post("a=1", { "content-type": "text/plain" }), 415, "media_type_unsupported", "JSON"],
  ["a body over the limit", DISCOVER, post("", { "content-length": 32 * 2 ** 20 + 1 }), 413, "body_too_large", "32 MB"],
  ["no body", DISCOVER, post(undefined), 400, "request_invalid", "query: required"],
  ["a blank query", DISCOVER, post({ query: " " }), 400, "request_invalid", "query: must not be empty"],
  ["a limit out of range", DISCOVER, post({ query: "x", limit: 0 }), 400, "request_invalid", "limit"],
  ["an unknown key", DISCOVER, post({ query: "x", minScore: 1 }), 400, "request_invalid", "minScore: unknown key"],
  ["an unknown parameter", "/api/v1/tools/registry?sever=a", {}, 400, "request_invalid", "sever: unknown key"],
  ["a made-up cursor", "/api/v1/tools/registry?cursor=2", {}, 400, "request_invalid", "next_cursor"],
  ["an unknown format", "/api/v1/tools/provision", post({ format: "xml" }), 400, "request_invalid", "mcp"],
  ["an unknown tool", "/api/v1/tools/execute/a__b", post({}), 404, "tool_unknown", "a__b"],
])("%s is a problem document", async (_name, path, options, status, code, cause) => {
  const { url } = await serve(sandbox());
  expect(await send(url + path, options)).toMatchObject({
    status,
    headers: { "content-type": expect.stringContaining("application/problem+json") },
    json: { type: "about:blank", title: expect.any(String), status, code, detail: expect.stringContaining(cause) },
  });
});

test("/mcp answers malformed JSON in JSON-RPC", async () => {
  const { url } = await serve(sandbox());
  expect(await send(`${url}/mcp`, post("{"))).toMatchObject({ status: 400, json: { error: { code: -32700 } } });
});

test("a client that is still sending an oversized body gets the refusal, not a broken pipe", async () => {
  const { url } = await serve(sandbox());
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  const response = await fetch(url + DISCOVER, post(Buffer.alloc(34_000_000, " "), headers));
  expect(response.headers.get("connection")).not.toBe("close");
  expect(await response.json()).toMatchObject({ code: "body_too_large" });
});
