import { expect, test } from "vitest";
import { openShop, startShop } from "../grpc/shop.js";
import { callOn } from "../support/sandbox.js";
import { described, formOf, serviceFor } from "./rig.js";

const NOT_BASE64 = `/home/me/invoice /Users/Me/Q3/INVOICE docs/report1 invoices test Makefile README hello_world
  deadbeef12ab 0f8fad5b-d9cb-469f-a165-70867728950e ~/a.pdf file:///tmp/a a+b_`.split(/\s+/);
const BASE64 = ["AP8=", "AAECAwQF", "aGVsbG8h", "/9j/4AAQSkZJRgABAQEASABIAAD/", "AAEC\r\nAwQF"];

const binary = { type: "string", format: "binary" };
const post = (operationId, type, schema) => ({
  post: { operationId, requestBody: { content: { [type]: { schema } } } },
});
const spec = described({
  "/raw": post("raw", "application/octet-stream", binary),
  "/form": post("form", "multipart/form-data", { properties: { file: binary } }),
});

test("a path, a name or a file with no content is not uploaded", async () => {
  const { call, service } = await serviceFor(spec);
  const objects = [{ filename: "/home/me/invoice" }, { text: "a", base64: "AP8=" }, { base64: "a b" }];
  objects.push({ base64: "/home/me/invoice" }, { base64: "docs/report1" });
  for (const file of [...NOT_BASE64, "INV-2026-001", "LICENSE", ...objects]) {
    await expect(call("raw", { body: file }), JSON.stringify(file)).rejects.toMatchObject({
      code: "arguments_invalid",
    });
    await expect(call("form", { file })).rejects.toMatchObject({ code: "arguments_invalid" });
  }
  expect(service.requests).toEqual([]);
});

test("base64 is uploaded, and whatever is declared to be base64 or text", async () => {
  const { sent } = await serviceFor(spec);
  for (const body of BASE64) expect((await sent("raw", { body })).bytes).toEqual(Buffer.from(body, "base64"));
  for (const base64 of [...BASE64, "////"])
    expect((await sent("raw", { body: { base64 } })).bytes).toEqual(Buffer.from(base64, "base64"));
  expect([...(await sent("raw", { body: { base64: "test" } })).bytes]).toEqual([0xb5, 0xeb, 0x2d]);
  const form = await formOf(await sent("form", { file: { text: "/home/me/invoice" } }));
  expect(await form.get("file").text()).toBe("/home/me/invoice");
});

test("gRPC bytes take base64 in either alphabet, and no path or word", async () => {
  const { url, calls } = await startShop();
  const gateway = await openShop({ url });
  const quote = (receipt) => callOn(gateway, "shop__Shop_Quote", { orderId: "1", receipt });
  for (const receipt of NOT_BASE64)
    await expect(quote(receipt), receipt).rejects.toMatchObject({ code: "arguments_invalid" });
  const accepted = [...BASE64, "AP_-", "aGk", "test="];
  for (const receipt of accepted) await quote(receipt);
  expect(calls.map(({ request }) => request.receipt)).toEqual(accepted.map((text) => Buffer.from(text, "base64")));
});
