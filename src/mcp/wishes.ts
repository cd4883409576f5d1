import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import type { Wishes } from "../sources/pool/constraints.js";

const MAX_CLIENT_LENGTH = 200;

function clientOf(info: unknown): string | undefined {
  if (!isJsonObject(info) || typeof info.name !== "string") return undefined;
  return (typeof info.version === "string" ? `${info.name}@${info.version}` : info.name).slice(0, MAX_CLIENT_LENGTH);
}

/** Takes what a request asks of an instance out of its `_meta`, which goes on to the server. The call flow checks it. */
export function takeWishes(given: JsonObject, clientInfo: unknown): { meta: JsonObject; wishes: Wishes } {
  const { "toolcaddy/version": version, "toolcaddy/client": client, "toolcaddy/region": region, ...meta } = given;
  const wishes = { version: version ?? undefined, client: client ?? clientOf(clientInfo), region: region ?? undefined };
  return { meta, wishes: wishes as Wishes };
}
