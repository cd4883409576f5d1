/** `fetch` over connections that the gateway sets up itself, as for a server's own certificates. */
import type { Agent, buildConnector } from "undici";
import type { TlsConfig } from "../../config/tls.js";
import type { Secrets } from "../../domain/accounts.js";
import { GatewayError } from "../../lib/errors.js";

type Prepare = (target: buildConnector.Options) => Promise<buildConnector.BuildOptions>;

/** An agent whose every new connection is set up, or refused, by `prepare`. Idle connections keep no process alive. */
export async function createAgent(prepare: Prepare): Promise<Agent> {
  const { Agent, buildConnector } = await import("undici");
  return new Agent({
    connect(target, callback) {
      prepare(target)
        .then((options) => buildConnector(options)(target, callback))
        .catch((error: Error) => callback(error, null));
    },
  });
}

/** Node's own `fetch` and not undici's, so that the reply is of the `Response` class that libraries test for. */
export async function fetchThrough(agent: Agent, ...[input, init]: Parameters<typeof fetch>): Promise<Response> {
  try {
    return await fetch(input, { ...init, dispatcher: agent as unknown as RequestInit["dispatcher"] });
  } catch (error) {
    throw error instanceof Error && error.cause instanceof GatewayError ? error.cause : error;
  }
}

const UNTRUSTED = /^(UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)|(DEPTH_ZERO_)?SELF_SIGNED_CERT|CERT_SIGNATURE)/;
const REFUSED = /^ERR_SSL_.*ALERT_(.*CERTIFICATE|UNKNOWN_CA|ACCESS_DENIED|DECRYPT_ERROR|HANDSHAKE_FAILURE)/;
const HUNG_UP = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;

interface TlsAgent {
  agent: Promise<Agent>;
  /** Whether the last request got a reply. */
  accepted: boolean;
}
const agents = new WeakMap<TlsConfig, TlsAgent>();

/** The `fetch` that reaches a configured server, with its certificates. Each connection reads them, so renewals apply. */
export function fetchWithTls(tls: TlsConfig | undefined, secrets: Secrets): typeof fetch {
  if (!tls) return fetch;
  const prepare = async () => {
    const { loadSecureContext: secureContextOf } = await import("./certificates.js");
    return { secureContext: await secureContextOf(tls, secrets) };
  };
  return async (input, init) => {
    const entry = agents.get(tls) ?? { agent: createAgent(prepare), accepted: false };
    agents.set(tls, entry);
    try {
      const response = await fetchThrough(await entry.agent, input, init);
      entry.accepted = true;
      return response;
    } catch (error) {
      const advice = handshakeAdvice(error, tls, entry.accepted);
      entry.accepted = false;
      throw advice ? new GatewayError("upstream_unavailable", advice, { symptom: "certificate" }) : error;
    }
  };
}

function handshakeAdvice(error: unknown, tls: TlsConfig, accepted: boolean): string | undefined {
  const code = error instanceof TypeError ? ((error.cause as NodeJS.ErrnoException | undefined)?.code ?? "") : "";
  const advice = tls.cert
    ? 'Check that it trusts the issuer of "tls.cert".'
    : 'If it wants a client certificate, set "tls.cert" and "tls.key".';
  if (REFUSED.test(code)) return `It refused the TLS handshake (${code}). ${advice}`;
  // Some servers refuse a certificate by hanging up.
  if (HUNG_UP.test(code) && !accepted) return `It closed the connection without an answer. ${advice}`;
  return untrustedCertificateAdvice(code);
}

/** What to do, if an error's code says that a server's certificate has an unknown issuer. */
export function untrustedCertificateAdvice(code: string): string | undefined {
  if (!UNTRUSTED.test(code)) return undefined;
  return `Its certificate is not trusted (${code}). Set "tls.ca" to the CA that issued it.`;
}
