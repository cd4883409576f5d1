import { SdkHttpError } from "@modelcontextprotocol/client";
import { type Credential, CredentialError } from "../../access/credentials/credential.js";
import { untrustedCertificateAdvice } from "../../access/network/fetch.js";
import type { ServerConfig } from "../../config/config.js";
import { endpointCredentials } from "../../config/entry-secrets.js";
import { type ErrorCode, GatewayError, rootCause, type Symptom } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { isJsonObject } from "../../lib/json/values.js";
import { redact, redactExact } from "../../lib/redact.js";
import { syntaxFault } from "../../lib/transport/unreadable.js";
import { networkSymptom, SAFE_TO_REPEAT, statusSymptom, TransportError, type TransportErrorKind } from "../failures.js";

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
    return new RequestFailure(kind, answer, false).showing(statusSymptom(status));
  }
  const cause = rootCause(error);
  if (cause instanceof SyntaxError)
    return new RequestFailure("bad_answer", `gave an answer that is ${syntaxFault(cause)}`);
  const text = quote(cause instanceof Error ? cause.message : cause);
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : undefined;
  if (code === undefined && cause instanceof Error && cause.name === "ZodError") {
    return new RequestFailure("bad_answer", `gave an answer that is not JSON-RPC: ${text}`);
  }
  const why = untrustedCertificateAdvice(code ?? "") ?? text;
  const lost = new RequestFailure("lost", `could not be reached: ${why}`, !NEVER_CONNECTED.has(code ?? ""));
  return lost.showing(networkSymptom(cause));
}

const OUTPUT_KEPT = 8_000;
const OUTPUT_SHOWN = 1_000;
const DATA_SHOWN = 2_000;

const CODES = {
  refused: "upstream_failed",
  bad_answer: "upstream_failed",
  server_error: "upstream_failed",
  dropped: "upstream_unavailable",
  stopped: "upstream_unavailable",
  session_gone: "upstream_unavailable",
  timeout: "upstream_timeout",
  cancelled: "cancelled",
  lost: "upstream_unavailable",
} as const satisfies Record<FailureKind, ErrorCode>;

const FAULTS: Partial<Record<FailureKind, TransportErrorKind>> = {
  timeout: "timeout",
  lost: "exited",
  dropped: "transient",
  server_error: "transient",
};

/** Puts a server's failures into words for its callers: with the end of what it printed, and without its secrets. */
export class ErrorFormatter {
  private output = "";
  private lists: { supplied: readonly string[] | undefined; certain: string[]; possible: string[] } | undefined;

  constructor(
    private readonly server: Pick<ServerConfig, "name" | "endpoint" | "secrets" | "suppliedCredentials">,
    private readonly credential?: Pick<Credential, "secrets">,
  ) {}

  addOutput(text: string): void {
    this.output += text;
    // Redacted first, as what a cut leaves of a secret would not be recognised.
    if (this.output.length > 2 * OUTPUT_KEPT) this.output = this.redact(this.output).slice(-OUTPUT_KEPT);
  }

  clearOutput(): void {
    this.output = "";
  }

  /** What the server said, less the credentials that it was given. Nothing else changes. */
  redactExact<T>(said: T): T {
    return redactExact(said, this.secrets().certain);
  }

  withOutputTail(how: string): string {
    const lastWords = this.redact(this.output).trim().slice(-OUTPUT_SHOWN);
    return lastWords ? `${this.sentence(how)} Its last output:\n${lastWords}` : this.sentence(how);
  }

  errorFor({ kind, message, mayHaveRun, rpcError, symptom, cause }: RequestFailure): GatewayError {
    if (cause instanceof CredentialError) return cause;
    if (rpcError) {
      const clean = redactExact(rpcError, this.secrets().possible);
      const data = clean.data === undefined ? "" : ` Its data: ${stringifyJson(clean.data).slice(0, DATA_SHOWN)}`;
      return new GatewayError(CODES[kind], this.sentence(message) + data, { details: { upstream_error: clean } });
    }
    const error = new GatewayError(
      CODES[kind],
      kind === "lost" ? this.withOutputTail(message) : this.sentence(message),
      {
        hint: mayHaveRun ? "The call was sent, so it may have run: check before you repeat it." : SAFE_TO_REPEAT,
        details: { may_have_run: mayHaveRun },
        symptom,
      },
    );
    const fault = FAULTS[kind];
    return fault ? new TransportError(fault, error) : error;
  }

  private sentence(how: string): string {
    return redactExact(`Server "${this.server.name}" ${how.replace(/\.$/, "")}.`, this.secrets().possible);
  }

  /** For what the server printed, or its transport reported. */
  readonly redact = (text: string): string => redact(text, this.secrets().possible);

  /** The same arrays until the credential supplies a new value. */
  private secrets(): { certain: string[]; possible: string[] } {
    const { server, credential } = this;
    const supplied = credential?.secrets;
    if (!this.lists || this.lists.supplied !== supplied) {
      const certain = [
        ...endpointCredentials(server.endpoint),
        ...(server.suppliedCredentials ?? []),
        ...(supplied ?? []),
      ];
      this.lists = { supplied, certain, possible: [...certain, ...server.secrets] };
    }
    return this.lists;
  }
}
