/** Turns what went wrong with an MCP request into the `GatewayError` that its caller sees. */

import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from "@modelcontextprotocol/client";
import { type Credential, CredentialError } from "../../access/credentials/credential.js";
import type { ServerConfig } from "../../config/config.js";
import { type ErrorCode, GatewayError, messageOf, rootCause, type Symptom } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { isJsonObject } from "../../lib/json/values.js";
import { redact, redactExact, redactResult } from "../../lib/redact.js";
import { syntaxFault } from "../../lib/transport/unreadable.js";
import {
  describeNetworkError,
  notSent,
  outcomeUnknown,
  rateLimitedError,
  statusSymptom,
  TransportError,
  type TransportErrorKind,
  withDetails,
} from "../failures.js";
import { serverCredentials } from "../source.js";
import { TooManyRequests } from "./http-fetch.js";

/** Each way in which a request fails: its error code and, if the server gave no answer, its kind of `TransportError`. */
const FAILURES = {
  /** The server answered with a JSON-RPC error. */
  refused: ["upstream_failed"],
  /** The server answered with an HTTP error, or with something that is no result. */
  bad_answer: ["upstream_failed"],
  /** HTTP 5xx, or a page in place of an answer, from the server or a proxy before it. */
  server_error: ["upstream_failed", "transient"],
  /** The server no longer knows our session, and so did nothing. */
  session_gone: ["upstream_unavailable"],
  /** The server refused a request and no longer knows our session. It may have forgotten it while the request ran. */
  session_lost: ["upstream_unavailable"],
  timeout: ["upstream_timeout", "timeout"],
  cancelled: ["cancelled"],
  /** One HTTP request failed. Its session may live on. */
  dropped: ["upstream_unavailable", "transient"],
  /** The gateway ended the connection. */
  stopped: ["upstream_unavailable"],
  /** The connection failed, or the process exited. */
  lost: ["upstream_unavailable", "exited"],
} satisfies Record<string, [ErrorCode, TransportErrorKind?]>;

const MAX_CAUSE_LENGTH = 300;
const OUTPUT_KEPT = 8_000;
const OUTPUT_SHOWN = 1_000;
const DATA_SHOWN = 2_000;

interface FailureFacts {
  /** False only when the server is known not to have acted on the request. */
  mayHaveRun?: boolean;
  symptom?: Symptom;
  status?: number;
  retryAfterMs?: number;
  rpcError?: { code: number; message: string; data?: unknown };
  cause?: unknown;
}

/** Why one request failed. It never leaves `Connection`. Its message continues a sentence that starts "Server X". */
export class RequestFailure extends Error {
  constructor(
    readonly kind: keyof typeof FAILURES,
    message: string,
    readonly facts: FailureFacts = {},
  ) {
    super(message);
  }
}

export function rpcFailure(error: unknown): RequestFailure {
  const { code, message, data } = isJsonObject(error) ? error : { message: error, code: undefined, data: undefined };
  const rpcError = { code: typeof code === "number" ? code : -32603, message: String(message ?? "no message"), data };
  return new RequestFailure("refused", `answered with an error: ${rpcError.message}`, { rpcError });
}

type Redact = (text: string) => string;

/** The SDK's legacy SSE transport gives the status only in its message. */
function httpRefusal(error: unknown): { status: number; text?: unknown } | undefined {
  if (error instanceof SdkHttpError) return error.data;
  const [, status, text] = /^Error POSTing to endpoint \(HTTP (\d+)\): (.*)/s.exec(messageOf(error)) ?? [];
  return status ? { status: Number(status), text } : undefined;
}

/** Classifies what a transport threw. */
export function transportFailure(error: unknown, hasSession: boolean, redact: Redact): RequestFailure {
  // Redact before cutting, as half of a secret would not be recognised.
  const quote = (text: unknown) => redact(String(text)).slice(0, MAX_CAUSE_LENGTH);
  if (error instanceof CredentialError) return new RequestFailure("bad_answer", error.message, { cause: error });
  const refusal = httpRefusal(error);
  if (refusal) {
    const { status, text } = refusal;
    const advice = status === 401 || status === 403 ? " (check its credentials)" : "";
    const answer = `answered HTTP ${status}${advice}${text ? `: ${quote(text)}` : ""}`;
    const symptom = statusSymptom(status);
    if (status >= 500) return new RequestFailure("server_error", answer, { symptom, status });
    const kind = hasSession && status === 404 ? "session_gone" : "bad_answer";
    const retryAfterMs = error instanceof TooManyRequests ? error.retryAfterMs : undefined;
    return new RequestFailure(kind, answer, { mayHaveRun: false, symptom, status, retryAfterMs });
  }
  if (hasSession && error instanceof SdkError && error.code === SdkErrorCode.ClientHttpUnexpectedContent) {
    return new RequestFailure("server_error", `gave an answer that is not JSON-RPC: ${quote(error.message)}`);
  }
  const cause = rootCause(error);
  if (cause instanceof SyntaxError)
    return new RequestFailure("bad_answer", `gave an answer that is ${syntaxFault(cause)}`);
  if (cause instanceof Error && cause.name === "ZodError") {
    return new RequestFailure("bad_answer", `gave an answer that is not JSON-RPC: ${quote(cause.message)}`);
  }
  const { reason, ...facts } = describeNetworkError(cause);
  return new RequestFailure("lost", `could not be reached: ${quote(reason)}`, facts);
}

/** Classifies what the handshake threw. */
export function connectFailure(error: unknown, timedOut: boolean, timeoutMs: number, redact: Redact): RequestFailure {
  if (timedOut || (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)) {
    return new RequestFailure("timeout", `did not answer within ${timeoutMs / 1000} s`, { symptom: "no_answer" });
  }
  if (error instanceof ProtocolError) return new RequestFailure("refused", `refused the connection: ${error.message}`);
  return error instanceof RequestFailure ? error : transportFailure(error, false, redact);
}

/** Words one connection's errors: it adds the end of what the server printed, and redacts the server's secrets. */
export class ErrorFormatter {
  #output = "";
  #secretLists: { supplied: readonly string[] | undefined; certain: string[]; possible: string[] } | undefined;
  readonly #server: ServerConfig;
  readonly #credential: Pick<Credential, "secrets"> | undefined;

  constructor(server: ServerConfig, credential?: Pick<Credential, "secrets">) {
    this.#server = server;
    this.#credential = credential;
  }

  addOutput(text: string): void {
    this.#output += text;
    // Redact before cutting, as half of a secret would not be recognised.
    if (this.#output.length > 2 * OUTPUT_KEPT) this.#output = this.redact(this.#output).slice(-OUTPUT_KEPT);
  }

  clearOutput(): void {
    this.#output = "";
  }

  /** For results: removes the credentials that the server was given, and changes nothing else. */
  redactExact<T>(value: T): T {
    return redactExact(value, this.#secrets().certain);
  }

  redactResult<T extends object>(result: T): Promise<T> {
    return redactResult(result, this.#secrets().certain);
  }

  withOutputTail(how: string): string {
    const tail = this.redact(this.#output).trim().slice(-OUTPUT_SHOWN);
    return tail ? `${this.#sentence(how)} Its last output:\n${tail}` : this.#sentence(how);
  }

  toError({ kind, message, facts }: RequestFailure): GatewayError {
    const { mayHaveRun = true, rpcError, symptom, cause } = facts;
    const [code, transportKind] = FAILURES[kind];
    if (cause instanceof CredentialError) return cause;
    if (facts.status === 429) return rateLimitedError(this.#sentence(message), facts.retryAfterMs);
    if (rpcError) {
      const clean = redactExact(rpcError, this.#secrets().possible);
      const data = clean.data === undefined ? "" : ` Its data: ${stringifyJson(clean.data).slice(0, DATA_SHOWN)}`;
      return new GatewayError(code, this.#sentence(message) + data, { details: { upstream_error: clean } });
    }
    const text = kind === "lost" ? this.withOutputTail(message) : this.#sentence(message);
    const error = (mayHaveRun ? outcomeUnknown : notSent)(code, text, undefined, symptom);
    if (kind === "session_lost") return withDetails(error, { session_lost: true });
    return transportKind ? new TransportError(transportKind, error) : error;
  }

  #sentence(how: string): string {
    return redactExact(`Server "${this.#server.name}" ${how.replace(/\.$/, "")}.`, this.#secrets().possible);
  }

  /** For output and error messages: also removes whatever only looks like a secret. */
  readonly redact = (text: string): string => redact(text, this.#secrets().possible);

  /** Returns the same arrays until the credential has a new value, since `redact` caches by array. */
  #secrets(): { certain: string[]; possible: string[] } {
    const server = this.#server;
    const credential = this.#credential;
    const supplied = credential?.secrets;
    if (!this.#secretLists || this.#secretLists.supplied !== supplied) {
      const certain = [...serverCredentials(server), ...(supplied ?? [])];
      this.#secretLists = { supplied, certain, possible: [...certain, ...server.secrets] };
    }
    return this.#secretLists;
  }
}
