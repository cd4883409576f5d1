import { expect, test, vi } from "vitest";
import { CODE_MINUTES, SignInLinks } from "../../src/policy/identity/admin-token.js";
import { send, serve } from "../support/http.js";
import { owner, sandbox, tool } from "../support/sandbox.js";

test("the page needs no token, and may load only its own files", async () => {
  const { url } = await serve(sandbox());
  const { status, headers, raw } = await send(url, { headers: { authorization: undefined } });
  expect(status).toBe(200);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none';.*frame-ancestors 'none'.*trusted-types/);
  expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*|https?:/);
  expect(raw).not.toContain("//");
  expect((await send(url, { headers: { "if-none-match": headers.etag } })).status).toBe(304);
});

test("finds are in the activity log but not the audit log, and only an admin operates the gateway", async () => {
  const box = sandbox();
  const mcpServers = { up: box.fixture("up", { tools: [tool("get_note")] }).entry };
  const { url, gateway, post } = await serve(box, { mcpServers });
  const api = (path, options = {}) => send(`${url}/api/v1/${path}`, options);
  const { query_id } = (await post("discover", { query: "get a note" })).json;
  await post("execute/up__get_note", { parameters: {}, query_id });
  await post("execute/up__missing", {});
  const kinds = async (path) => (await api(path)).json.events.map(({ kind }) => kind);
  expect(await kinds(`activity?query_id=${query_id}`)).toEqual(["call", "find"]);
  expect(await kinds("activity?failed=true")).toEqual(["refusal"]);
  expect((await api("activity?kind=find")).json.events[0].detail.query).toBe("get a note");
  expect(await kinds("audit")).not.toContain("find");

  const { secret } = await gateway.identity.create(owner, { name: "ci" });
  const headers = { authorization: `Bearer ${secret}` };
  expect((await api("me", { headers })).json).toMatchObject({ admin: false, tenant: "default" });
  for (const route of ["GET status", "GET activity", "GET servers/up/logs", "POST servers/up/restart"]) {
    const [method, path] = route.split(" ");
    expect((await api(path, { method, headers })).status, route).toBe(403);
  }
  expect((await api("servers/missing/restart", { method: "POST" })).status).toBe(404);
});

test("a sign-in code is no token, and lapses", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const onStale = vi.fn();
  const links = new SignInLinks(onStale);
  const [prompt, late] = [links.newCode(), links.newCode()];
  const token = links.redeem(prompt);
  expect(() => links.redeem("guessed")).toThrow("has been used, or has expired");
  expect(onStale).not.toHaveBeenCalled();
  vi.advanceTimersByTime(CODE_MINUTES * 60_000);
  expect(() => links.redeem(late)).toThrow("has been used, or has expired");
  expect(onStale).toHaveBeenCalledOnce();
  expect([token, prompt, late, ""].map((text) => links.matches(text))).toEqual([true, false, false, false]);
});
