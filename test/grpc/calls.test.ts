import { once } from "node:events";
import { Metadata, status } from "@grpc/grpc-js";
import { Ajv2020 } from "ajv/dist/2020.js";
import protobuf from "protobufjs";
import { expect, test, vi } from "vitest";
import { parseJson } from "../../src/lib/json/exact.js";
import { textOf } from "../support/clients.js";
import { callOn, owner } from "../support/sandbox.js";
import { openShop, startShop } from "./shop.js";

const ORDER = {
  orderId: "-9223372036854775808",
  serial: "18446744073709551615",
  balance: "-9007199254740993",
  hashes: ["18446744073709551614", "0"],
  count: -3,
  weight: 0.1,
  price: 1234.567890123456,
  gift: true,
  receipt: "AP/+",
  state: "SHIPPED",
  remark: "naïve 😀",
  parcel: { label: "outer", inside: [{ label: "inner", inside: [] }] },
  byName: { first: { label: "a", inside: [] } },
  byId: { "-9007199254740993": "far", 12345678: "near" },
  byFlag: { true: -1 },
  points: 0,
  placedAt: "1969-12-31T23:59:59.000000001Z",
  holdFor: "-1.500s",
  mask: "orderId,parcel.label",
  extra: { a: [1, "two", null, { b: false }], "": {} },
  anything: null,
  limit: "9007199254740993",
  rush: false,
  attachments: [
    { "@type": "type.googleapis.com/shop.v1.Parcel", label: "boxed", inside: [] },
    { "@type": "type.googleapis.com/google.protobuf.Duration", value: "3s" },
  ],
};

const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

test("every kind of field reaches a real server and comes back whole, fitting the tool's schemas", async () => {
  // The server's library holds 64-bit keys in a form that it can't write back.
  const withDigits = (map) => Object.entries(map).map(([key, value]) => [protobuf.util.longFromHash(key), value]);
  const { url, calls } = await startShop({
    Quote: ({ request }, answer) => answer(null, { ...request, by_id: Object.fromEntries(withDigits(request.by_id)) }),
  });
  const gateway = await openShop({ url });
  const result = await callOn(gateway, "shop__Shop_Quote", ORDER);

  expect(calls[0].request).toMatchObject({
    order_id: "-9223372036854775808",
    serial: "18446744073709551615",
    balance: "-9007199254740993",
    receipt: Buffer.from([0, 255, 254]),
    state: "SHIPPED",
    note: "naïve 😀",
    points: 0,
    placed_at: { seconds: "-1", nanos: 1 },
    hold_for: { seconds: "-1", nanos: -500_000_000 },
    mask: { paths: ["order_id", "parcel.label"] },
    extra: { fields: { a: { listValue: { values: [{ numberValue: 1 }, { stringValue: "two" }, {}, {}] } } } },
    anything: { nullValue: "NULL_VALUE" },
    limit: { value: "9007199254740993" },
  });
  expect(result.structuredContent).toEqual(ORDER);
  expect(JSON.parse(textOf(result))).toEqual(ORDER);
  const { outputSchema } = gateway.catalog.view(owner).tools.find(({ name }) => name === "Shop_Quote");
  const fits = new Ajv2020({ strict: false, validateFormats: false }).compile(outputSchema);
  expect([fits(ORDER), fits({ orderId: 1 })]).toEqual([true, false]);
});

test("other spellings that the JSON mapping allows mean the same, and what is unset reads as its zero", async () => {
  const { url, calls } = await startShop({ PlaceOrder: (_, answer) => answer(null, { state: 7, price: Number.NaN }) });
  const gateway = await openShop({ url });
  const written = '{"orderId": 9007199254740993, "placed_at": "2030-01-01T02:00:00.5+02:00", "byFlag": {"false": 1}}';
  const { structuredContent } = await callOn(gateway, "shop__Shop_PlaceOrder", parseJson(written));
  expect(calls[0].request).toEqual({
    order_id: "9007199254740993",
    placed_at: { seconds: "1893456000", nanos: 500_000_000 },
    by_flag: { false: 1 },
  });
  expect(structuredContent).toMatchObject({ orderId: "0", gift: false, hashes: [], byId: {}, state: 7, price: "NaN" });
  for (const unset of ["remark", "card", "points", "parcel", "limit"])
    expect(structuredContent).not.toHaveProperty(unset);
});

test("a request or reply that is no object stands under `value`, and an empty one is an empty object", async () => {
  const { url, calls } = await startShop({ GetOpeningTime: (_, answer) => answer(null, { seconds: 60 }) });
  const gateway = await openShop({ url });
  const opening = await callOn(gateway, "shop__Shop_GetOpeningTime", { value: "Oslo" });
  expect([calls[0].request, opening.structuredContent]).toEqual([{ value: "Oslo" }, { value: "1970-01-01T00:01:00Z" }]);
  expect((await callOn(gateway, "shop__Shop_DeleteOrder")).structuredContent).toEqual({});
});

test("what would be lost or altered is refused by name, and not sent", async () => {
  const { url, calls } = await startShop();
  const gateway = await openShop({ url });
  for (const [args, said] of [
    [{ parcel: { inside: [{ lable: "x" }] } }, 'parcel.inside.0: unknown field "lable"; Parcel has: label, inside'],
    [{ card: "visa", points: 1 }, 'only one of "card" and "points"'],
    [{ orderId: 1, order_id: 2 }, 'only one of "orderId" and "order_id"'],
    [{ orderId: "9223372036854775808" }, "orderId: expected a whole number"],
    [{ count: 2 ** 31 }, "count: expected a whole number"],
    [{ weight: 1e39 }, "weight: expected a number"],
    [{ receipt: "not base64!" }, "receipt: expected base64"],
    [{ placedAt: "2030-02-30T00:00:00Z" }, "placedAt"],
    [{ holdFor: "5m" }, "holdFor"],
    [{ state: "LOST" }, "SHIPPED"],
    [{ attachments: [{ "@type": "x/no.Such" }] }, 'attachments.0: "@type" must name'],
  ]) {
    const error = await failure(callOn(gateway, "shop__Shop_PlaceOrder", args));
    expect([error.code, error.message]).toEqual(["arguments_invalid", expect.stringContaining(said)]);
  }
  expect(calls).toEqual([]);
});

test("a status that says no is the tool's own error, with its details", async () => {
  const text = (writer, field, value) => writer.uint32((field << 3) | 2).string(value);
  const nested = (writer, field) => writer.uint32((field << 3) | 2).fork();
  const writer = text(nested(protobuf.Writer.create(), 3), 1, "type.googleapis.com/google.rpc.BadRequest");
  text(text(nested(nested(writer, 2), 1), 1, "count"), 2, "too many")
    .ldelim()
    .ldelim()
    .ldelim();
  const metadata = new Metadata();
  metadata.set("grpc-status-details-bin", Buffer.from(writer.finish()));
  const { url, calls } = await startShop({
    Quote: (_, answer) => answer({ code: status.INVALID_ARGUMENT, details: "Bad order", metadata }),
  });
  const result = await callOn(await openShop({ url }), "shop__Shop_Quote");
  expect(result.isError).toBe(true);
  expect(textOf(result)).toMatch(
    /^gRPC status INVALID_ARGUMENT: Bad order\n.*"field":"count","description":"too many"/,
  );
  expect(calls).toHaveLength(1);
});

test("UNAVAILABLE is tried again for a read or an idempotent method, and never for another write", async () => {
  const unavailable = (_, answer) => answer({ code: status.UNAVAILABLE, details: "Busy" });
  const shop = await startShop({ Quote: unavailable, UpdateOrder: unavailable, PlaceOrder: unavailable });
  const gateway = await openShop({ url: shop.url, retries: 1 });
  for (const [method, attempts] of Object.entries({ Quote: 2, UpdateOrder: 2, PlaceOrder: 1 })) {
    const error = await failure(callOn(gateway, `shop__Shop_${method}`));
    expect(error).toMatchObject({ code: "upstream_unavailable", details: { may_have_run: true } });
    expect(shop.calls.splice(0)).toHaveLength(attempts);
  }
});

test("a write that the server died under may have run, one that found it down did not, and it is called once back", async () => {
  const shop = await startShop({ PlaceOrder: () => shop.stop() });
  const gateway = await openShop({ url: shop.url, retries: 0 });
  const place = () => callOn(gateway, "shop__Shop_PlaceOrder", { count: 1 });
  expect(await failure(place())).toMatchObject({ code: "upstream_unavailable", details: { may_have_run: true } });
  await vi.waitFor(async () =>
    expect(await failure(place())).toMatchObject({
      message: expect.stringContaining("ECONNREFUSED"),
      details: { may_have_run: false },
    }),
  );
  await startShop({}, { port: shop.port });
  expect((await place()).structuredContent.count).toBe(1);
});

test("the server is told the deadline, and hears of a cancellation", async () => {
  const { url, calls } = await startShop({ PlaceOrder: () => {}, UpdateOrder: () => {} });
  const gateway = await openShop({
    url,
    call_timeout_ms: 60_000,
    tool_overrides: { Shop_UpdateOrder: { timeout_ms: 300 } },
  });
  const control = new AbortController();
  const placing = failure(callOn(gateway, "shop__Shop_PlaceOrder", {}, { signal: control.signal }));
  await vi.waitFor(() => expect(calls).toHaveLength(1), 10_000);
  expect(calls[0].getDeadline() - Date.now()).toSatisfy((left) => left > 40_000 && left <= 60_000);
  const heard = once(calls[0], "cancelled");
  control.abort();
  expect((await placing).code).toBe("cancelled");
  await heard;

  const late = await failure(callOn(gateway, "shop__Shop_UpdateOrder"));
  expect(late).toMatchObject({ code: "upstream_timeout", details: { may_have_run: true } });
});

test("a reply that the file does not describe is a failure of a call that ran", async () => {
  const { url } = await startShop({ Quote: (_, answer) => answer(null, { receipt: Buffer.from([255]) }) });
  const proto = `syntax = "proto3"; package shop.v1; message M { M receipt = 9; } service Shop { rpc Quote(M) returns (M); }`;
  const error = await failure(callOn(await openShop({ url, proto }), "shop__Shop_Quote"));
  expect(error).toMatchObject({ code: "upstream_failed", details: { may_have_run: true } });
});
