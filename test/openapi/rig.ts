import { recordingServer } from "../rest/recorder.js";
import { callOn, owner, sandbox } from "../support/sandbox.js";

export const json = (schema) => ({ content: { "application/json": { schema } } });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const string = { type: "string" };
export const described = (paths, rest = {}) => ({
  openapi: "3.0.3",
  info: { title: "T", version: "1" },
  paths,
  ...rest,
});

/** A gateway with the one server `api`, once it is listed. */
export async function gatewayFor(entry, { box = sandbox(), config = {} } = {}) {
  const gateway = await box.open({ mcpServers: { api: { type: "openapi", retries: 0, ...entry } }, ...config });
  await gateway.sync();
  return {
    gateway,
    tools: () => Object.fromEntries(gateway.catalog.view(owner).tools.map((tool) => [tool.name, tool])),
    status: async () => (await gateway.health.status()).servers[0],
    call: (name, args) => callOn(gateway, `api__${name}`, args),
  };
}

/** With a service behind it. `sent` calls a tool, and gives the request that the service got. */
export async function serviceFor(spec, entry = {}) {
  const service = await recordingServer();
  const rig = await gatewayFor({ spec, url: service.url, ...entry });
  return { ...rig, service, sent: (name, args) => rig.call(name, args).then(service.last) };
}

export const formOf = ({ bytes, headers }) => new Response(bytes, { headers }).formData();
