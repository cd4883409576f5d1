/** `Credential` is one account's way to authenticate to one server, whatever the protocol and the kind of login. */
import type { AuthConfig } from "../../config/auth.js";
import type { TlsConfig } from "../../config/tls.js";
import { type ErrorCode, GatewayError } from "../../lib/errors.js";

/** The server that a credential is for. */
export interface CredentialTarget {
  name: string;
  /** It was registered through the API, so it reaches only the addresses that the operator allows. */
  registered?: boolean;
  /** Absent for a program. */
  url?: string;
  /** The headers of the server's entry, which every request carries. */
  headers?: Record<string, string>;
  auth?: AuthConfig;
  tls?: TlsConfig;
  /** How its authorization server is reached, if that is restricted. */
  toIssuer?(url: string | URL, init?: RequestInit): Promise<Response>;
}

/** What goes on a request, or into a program's environment. */
export interface Attachment {
  headers?: Record<string, string>;
  query?: Record<string, string>;
  env?: Record<string, string>;
}

/** Every failure is a `CredentialError`. */
export interface Credential {
  readonly account: string;
  /** Its latest values, to redact from whatever the source says. Empty while it has supplied none. */
  readonly secrets: readonly string[];
  /** `to` is where it is about to be sent, by default the source's own address. */
  attach(to?: URL): Promise<Attachment>;
  /** After a 401: what to try once more with, if there is anything new. */
  renew(refused: Attachment): Promise<Attachment | undefined>;
  /** What to tell the caller when that fails too, or when the source asks for more scopes. */
  refusal(scopes?: readonly string[]): CredentialError;
  /** Drops what it holds in memory, after a login or logout. */
  forget?(): void;
}

/** An account has no credential that works. That says nothing of the source's health, or of other accounts. */
export class CredentialError extends GatewayError {
  constructor(code: ErrorCode, message: string, hint?: string) {
    super(code, message, { hint, details: { may_have_run: false } });
  }

  static from(error: unknown): unknown {
    return error instanceof GatewayError ? new CredentialError(error.code, error.message, error.hint) : error;
  }
}

/** A login is missing or has ended. Running `command` makes one. */
export class LoginNeeded extends CredentialError {
  constructor(
    readonly problem: string,
    readonly command: string,
    hint?: string,
  ) {
    super("login_required", `${problem} Run: ${command}`, hint);
  }
}

export const bearerAttachment = (token: string): Attachment => ({ headers: { authorization: `Bearer ${token}` } });
export const bearerToken = ({ headers }: Attachment) => headers?.authorization?.slice("Bearer ".length);

export const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
