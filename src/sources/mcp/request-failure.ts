import { SdkHttpError } from "@modelcontextprotocol/client";
import { CredentialError } from "../../access/credentials/credential.js";
import { trustFault } from "../../access/network/fetch.js";
import { rootCause, type Symptom } from "../../lib/errors.js";
import { isJsonObject } from "../../lib/json/values.js";
import { syntaxFault } from "../../lib/transport/unreadable.js";
import { symptomOfNetwork, symptomOfStatus } from "../symptoms.js";

export type FailureKind =
  /** The server answered with a JSON-RPC error. */
  | "refused"
  /** The server answered, with an HTTP error or with something that is no result. */
  | "bad_answer"
  /** HTTP 5xx, from the server or a proxy before it. */
  | "server_error"
  /** The server no longer knows our session, and so did nothing. */
  | "session_gone"
  | "timeout"
  | "cancelled"
  /** One HTTP request failed. Its session may live on. */
  | "dropped"
  /** The gateway ended the connection. */
  | "stopped"
  /** The connection failed. */
  | "lost";

const NEVER_CONNECTED = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "UND_ERR_CONNECT_TIMEOUT"]);
const MAX_CAUSE_LENGTH = 300;

/** Why one request failed. Its message is the rest of a sentence that starts with the server's name. */
export class RequestFailure extends Error {
  symptom: Symptom | undefined;

  constructor(
    readonly kind: FailureKind,
    message: string,
    /** False only when the server is known not to have acted on it. */
    readonly mayHaveRun = true,
    readonly rpcError?: { code: number; message: string; data?: unknown },
  ) {
    super(message);
  }

  showing(symptom: Symptom | undefined): this {
    this.symptom = symptom;
    return this;
  }
}

export function refusal(error: unknown): RequestFailure {
  const { code, message, data } = isJsonObject(error) ? error : { message: error, code: undefined, data: undefined };
  const rpcError = { code: typeof code === "number" ? code : -32603, message: String(message ?? "no message"), data };
  return new RequestFailure("refused", `answered with an error: ${rpcError.message}`, true, rpcError);
}

/** Sorts what a transport threw by its type and code, never by its wording. */
export function transportFailure(
  error: unknown,
  hasSession: boolean,
  redact: (text: string) => string,
): RequestFailure {
  // In this order, as half of a secret would not be recognised.
  const quote = (text: unknown) => redact(String(text)).slice(0, MAX_CAUSE_LENGTH);
  if (error instanceof CredentialError)
    return Object.assign(new RequestFailure("bad_answer", error.message, false), { cause: error });
  if (error instanceof SdkHttpError) {
    const { status, text } = error.data;
    const advice = status === 401 || status === 403 ? " (check its credentials)" : "";
    const answer = `answered HTTP ${status}${advice}${text ? `: ${quote(text)}` : ""}`;
    if (status >= 500) return new RequestFailure("server_error", answer).showing("server_failing");
    // The specification says 404, and servers that follow the SDK's examples say 400.
    const kind = hasSession && (status === 404 || status === 400) ? "session_gone" : "bad_answer";
    return new RequestFailure(kind, answer, false).showing(symptomOfStatus(status));
  }
  const cause = rootCause(error);
  if (cause instanceof SyntaxError)
    return new RequestFailure("bad_answer", `gave an answer that is ${syntaxFault(cause)}`);
  const text = quote(cause instanceof Error ? cause.message : cause);
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : undefined;
  if (code === undefined && cause instanceof Error && cause.name === "ZodError") {
    return new RequestFailure("bad_answer", `gave an answer that is not JSON-RPC: ${text}`);
  }
  const why = trustFault(code ?? "") ?? text;
  const lost = new RequestFailure("lost", `could not be reached: ${why}`, !NEVER_CONNECTED.has(code ?? ""));
  return lost.showing(symptomOfNetwork(cause));
}
