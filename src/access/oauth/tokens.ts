/** An access token, and when it is due for renewal. */

/** A token is renewed up to this long before it expires, so that it doesn't expire on its way to the server. */
const MARGIN_MS = 30_000;

export interface Tokens {
  access: string;
  refresh?: string;
  /** Both are absent when the issuer names no lifetime: then a 401 tells. */
  renewAt?: number;
  expiresAt?: number;
}

export function tokensFrom(answer: { access_token: string; refresh_token?: string; expires_in?: number }): Tokens {
  const tokens = { access: answer.access_token, refresh: answer.refresh_token };
  if (!answer.expires_in) return tokens;
  const lifeMs = answer.expires_in * 1000;
  const expiresAt = Date.now() + lifeMs;
  return { ...tokens, expiresAt, renewAt: expiresAt - Math.min(MARGIN_MS, lifeMs / 10) };
}

export const isFresh = ({ renewAt = Infinity }: Tokens) => Date.now() < renewAt;
export const hasExpired = ({ expiresAt = Infinity }: Tokens) => Date.now() >= expiresAt;
