import { GatewayError, messageOf, type Symptom } from "../lib/errors.js";

/** A failure on its way to becoming a `GatewayError`. Its message is part of a sentence. */
export class Trouble extends Error {
  constructor(
    message: string,
    readonly symptom?: Symptom,
  ) {
    super(message);
  }
}

export const symptomOf = (error: unknown) =>
  error instanceof GatewayError || error instanceof Trouble ? error.symptom : undefined;

export function symptomOfStatus(status: number): Symptom | undefined {
  if (status === 401 || status === 403) return "access_refused";
  if (status === 404 || status === 405) return "path_wrong";
  return status >= 500 ? "server_failing" : undefined;
}

/** For a failure to connect. The gRPC library and the SDK's event stream keep only its words, so those are read too. */
export function symptomOfNetwork(cause: unknown): Symptom {
  if (cause instanceof GatewayError) return cause.symptom ?? "unreachable";
  const said = `${cause instanceof Error && "code" in cause ? cause.code : ""} ${messageOf(cause)}`;
  if (/ENOTFOUND|EAI_AGAIN|Name resolution/.test(said)) return "host_unknown";
  if (/ECONNREFUSED/.test(said)) return "connection_refused";
  if (/certificate|CERT_|"tls\./i.test(said)) return "certificate";
  return symptomOfStatus(Number(/HTTP (\d{3})\b/.exec(said)?.[1])) ?? "unreachable";
}
