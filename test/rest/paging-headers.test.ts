import { Metadata } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { openShop, startShop } from "../grpc/shop.js";
import { callOn, sandbox } from "../support/sandbox.js";
import { recordingServer } from "./recorder.js";

const KEPT = `CB-AFTER CB-BEFORE
  X-Next-Page X-Total-Count X-Total X-Per-Page X-WP-TotalPages X-Pagination-Page-Count x-ms-continuation
  x-ms-continuation-NextRowKey x-ms-item-count ETag Content-Range X-Next-Cursor Next-Page-Token opc-next-page X-Has-More
  Sforce-Locator Operation-Location Link`.split(/\s+/);
const DROPPED = `Set-Cookie Authorization X-Auth-Token X-CSRF-Token X-Next-Auth-Token X-Page-Session X-Account-Id
  x-ms-session-token X-Api-Key X-RateLimit-Limit X-Total-Time Accept-Ranges X-Nextjs-Cache Server`.split(/\s+/);

test("paging headers follow the body, and no cookie or credential does", async () => {
  const api = await recordingServer((_, response) => {
    const headers = Object.fromEntries([...KEPT, ...DROPPED].map((name) => [name, "7"]));
    response.writeHead(200, { ...headers, "x-next": "/rows?key=the-key-of-this-server" }).end("[1,2]");
  });
  const auth = { type: "bearer", token: "the-key-of-this-server" };
  const http_tools = [{ name: "rows", method: "GET", endpoint: "/rows" }];
  const gateway = await sandbox().open({ mcpServers: { api: { type: "rest", url: api.url, auth, http_tools } } });
  const { content, structuredContent } = await callOn(gateway, "api__rows");
  expect(structuredContent).toEqual([1, 2]);
  const names = content[1].text.split("\n").map((line) => line.split(":")[0].toLowerCase());
  expect(names.sort()).toEqual([...KEPT, "x-next"].map((name) => name.toLowerCase()).sort());
  expect(content[1].text).not.toContain("the-key-of-this-server");
});

test("so do those in a gRPC reply's headers and trailers", async () => {
  const { url } = await startShop({
    Quote(call, answer) {
      call.sendMetadata(Metadata.fromHttp2Headers({ "x-total-count": "500", "x-auth-token": "t" }));
      answer(null, {}, Metadata.fromHttp2Headers({ "next-page-token": "abc" }));
    },
  });
  const { content } = await callOn(await openShop({ url }), "shop__Shop_Quote", { orderId: "1" });
  expect(content[1].text).toBe("X-Total-Count: 500\nNext-Page-Token: abc");
});
