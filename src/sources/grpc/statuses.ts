/** What a gRPC status other than OK means to the caller. */
import { type StatusObject, status } from "@grpc/grpc-js";
import protobuf from "protobufjs";
import { stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { describeNetworkError, notSent, outcomeUnknown, SAFE_TO_REPEAT, TransportError } from "../failures.js";
import { decodeToJson } from "./json/convert.js";

/** The parts of `google.rpc` that tell a caller what to do differently. */
const ERROR_MODEL = `
  syntax = "proto3";
  package google.rpc;
  message Status { repeated google.protobuf.Any details = 3; }
  message ErrorInfo { string reason = 1; string domain = 2; map<string, string> metadata = 3; }
  message RetryInfo { google.protobuf.Duration retry_delay = 1; }
  message LocalizedMessage { string locale = 1; string message = 2; }
  message BadRequest { repeated Item field_violations = 1; message Item { string field = 1; string description = 2; } }
  message QuotaFailure { repeated Item violations = 1; message Item { string subject = 1; string description = 2; } }
  message PreconditionFailure {
    repeated Item violations = 1;
    message Item { string type = 1; string subject = 2; string description = 3; }
  }`;

const { root } = protobuf.parse(ERROR_MODEL, { keepCase: true });
for (const file of ["any", "duration"])
  root.addJSON(protobuf.common.get(`google/protobuf/${file}.proto`)?.nested ?? {});
root.resolveAll();

function statusDetails({ metadata }: StatusObject): JsonObject[] {
  const [bytes] = metadata.get("grpc-status-details-bin");
  if (!Buffer.isBuffer(bytes)) return [];
  try {
    return (decodeToJson(root.lookupType("google.rpc.Status"), bytes) as { details: JsonObject[] }).details;
  } catch {
    return [];
  }
}

export function statusText(ended: StatusObject): string {
  const heading = `gRPC status ${status[ended.code] ?? ended.code}${ended.details && `: ${ended.details}`}`;
  return [heading, ...statusDetails(ended).map((detail) => stringifyJson(detail))].join("\n");
}

/** The library gives a broken stream the code of a server's own failure, so only its words tell them apart. */
const isCutOff = ({ code, details }: StatusObject) =>
  code === status.UNAVAILABLE ||
  code === status.CANCELLED ||
  (code === status.INTERNAL && details.startsWith("Received RST_STREAM"));

/** Undefined if the status is the server's answer. */
export function statusError(server: string, ended: StatusObject, text: string): TransportError | undefined {
  if (ended.code === status.DEADLINE_EXCEEDED) {
    return new TransportError(
      "timeout",
      outcomeUnknown("upstream_timeout", `Server "${server}" did not answer in time.`),
    );
  }
  if (!isCutOff(ended)) return undefined;
  return new TransportError("transient", outcomeUnknown("upstream_unavailable", `Server "${server}" failed: ${text}`));
}

export function unreachableError(
  server: string,
  { details }: Pick<StatusObject, "details">,
  secure: boolean,
): TransportError {
  const cause = details.replace(/^No connection established\. Last error: |\.? Resolution note: $/g, "").trim();
  const advice = secure
    ? 'For a private CA set "tls.ca", for a client certificate "tls.cert" and "tls.key", and for plaintext use http://.'
    : "Check that it is running, and use https:// if it speaks TLS.";
  const message = `Server "${server}" can't be reached: ${cause}`;
  const { symptom } = describeNetworkError(cause);
  return new TransportError(
    "transient",
    notSent("upstream_unavailable", message, `${SAFE_TO_REPEAT} ${advice}`, symptom),
  );
}
