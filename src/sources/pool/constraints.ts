/** Checks a call's routing constraints, and finds the instances that meet them. */
import type { Instance } from "../../config/source-kinds.js";
import type { RoutingConstraints } from "../../domain/invocation.js";
import type { ToolMetadata } from "../../domain/metadata.js";
import { inRange, isRange, suitsClient } from "../../domain/versions.js";
import { GatewayError } from "../../lib/errors.js";

const MAX_CONSTRAINT_LENGTH = 200;
const MAX_NAMED = 10;

type Constraint = "instances" | "tenant" | "definition" | "version" | "client" | "health";

export function validateRoutingConstraints(routing: RoutingConstraints): void {
  for (const [name, value] of Object.entries(routing)) {
    if (value === undefined || (typeof value === "string" && value.length <= MAX_CONSTRAINT_LENGTH)) continue;
    throw new GatewayError(
      "request_invalid",
      `The ${name} must be text of at most ${MAX_CONSTRAINT_LENGTH} characters.`,
    );
  }
  if (routing.version === undefined || isRange(routing.version)) return;
  throw new GatewayError("request_invalid", `${JSON.stringify(routing.version)} is not a version range.`, {
    hint: 'Give one such as "2.1.0", "^2" or ">=1.4 <3".',
  });
}

export function noInstanceError(constraint: Constraint, message: string, hint: string): GatewayError {
  const isDown = constraint === "instances" || constraint === "health";
  return new GatewayError(isDown ? "upstream_unavailable" : "no_instance", message, {
    hint,
    details: { constraint, may_have_run: false },
  });
}

const joinDistinct = (texts: (string | undefined)[]) =>
  [...new Set(texts.flatMap((text) => text ?? []))].slice(0, MAX_NAMED).join(", ");

/** The instances that match the version and client. Throws if none does. A server with one address passes `[{}]`. */
export function matchingInstances<T extends Pick<Instance, "version" | "compatibleClients">>(
  all: readonly T[],
  { id, metadata }: { id: string; metadata: ToolMetadata },
  { version: range, client }: RoutingConstraints,
): readonly T[] {
  const versionOf = (one: T) => one.version ?? metadata.version;
  const inVersion = range ? all.filter((one) => inRange(versionOf(one), range)) : all;
  if (inVersion.length === 0) {
    const known = joinDistinct(all.map(versionOf));
    const hint = known ? `Its versions are: ${known}.` : "It states no version, so ask for none.";
    throw noInstanceError("version", `No instance of ${id} has a version in ${JSON.stringify(range)}.`, hint);
  }
  const toolSuits = suitsClient(metadata.compatible_clients, client);
  const suited = toolSuits ? inVersion.filter((one) => suitsClient(one.compatibleClients, client)) : [];
  if (suited.length > 0) return suited;
  const rules = toolSuits ? inVersion.flatMap((one) => one.compatibleClients) : metadata.compatible_clients;
  const message = `No instance of ${id}${range ? ` in ${JSON.stringify(range)}` : ""} is compatible with the client ${JSON.stringify(client)}.`;
  throw noInstanceError("client", message, `The compatible clients are: ${joinDistinct(rules ?? [])}.`);
}
