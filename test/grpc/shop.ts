import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { onTestFinished } from "vitest";
import { fromRoot, sandbox } from "../support/sandbox.js";

export const PROTOS = fromRoot("test/grpc/protos");
export const PROTO = `${PROTOS}/shop/v1/shop.proto`;

const definitions = loadSync(PROTO, { includeDirs: [PROTOS], keepCase: true, longs: String, enums: String });
const echo = ({ request }, answer) => answer(null, request);

/** A real gRPC server on loopback, whose messages are converted by gRPC's own loader and none of our code. */
export async function startShop(
  handlers = {},
  { security = ServerCredentials.createInsecure(), port: wanted = 0 } = {},
) {
  const server = new Server();
  const calls = [];
  const recording = (name) => (call, answer) => {
    calls.push(Object.assign(call, { client: call.getAuthContext().sslPeerCertificate?.subject.CN }));
    (handlers[name] ?? echo)(call, answer);
  };
  const names = ["Quote", "PlaceOrder", "UpdateOrder", "DeleteOrder", "GetOpeningTime"];
  server.addService(definitions["shop.v1.Shop"], Object.fromEntries(names.map((name) => [name, recording(name)])));
  const port = await promisify(server.bindAsync.bind(server))(`127.0.0.1:${wanted}`, security);
  const stop = () => server.forceShutdown();
  onTestFinished(stop);
  return { port, url: `http://127.0.0.1:${port}`, calls, stop };
}

export async function openShop(entry, config = {}, box = sandbox()) {
  const gateway = await box.open({ ...config, mcpServers: { shop: { type: "grpc", proto: PROTO, ...entry } } });
  await gateway.catalog.waitForListings();
  return gateway;
}
