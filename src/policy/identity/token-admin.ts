import { randomBytes } from "node:crypto";
import type { Credentials } from "../../access/credentials/credentials.js";
import type { Config } from "../../config/config.js";
import { describeIssue } from "../../config/problems.js";
import { type Caller, requireAdmin } from "../../domain/caller.js";
import { type ApiToken, hashOf, newSecret, type TokenRequest, tokenRequestSchema } from "../../domain/token.js";
import { GatewayError } from "../../lib/errors.js";
import type { ApiTokenStore } from "../../store/api-tokens.js";
import type { AccessLog } from "./access-log.js";

export interface TokenAdmin {
  /** The secret is given here and never again. */
  create(caller: Caller, request: TokenRequest): Promise<{ token: ApiToken; secret: string }>;
  list(caller: Caller): Promise<ApiToken[]>;
  revoke(caller: Caller, name: string): Promise<ApiToken>;
}

interface TokenAdminDeps {
  config: Pick<Config, "profiles">;
  tokens: ApiTokenStore;
  accessLog: AccessLog;
  onCreated(token: ApiToken): void;
  onRevoked(id: string): void;
  credentials: Pick<Credentials, "logOutEndedTokens">;
}

function draft(request: TokenRequest, profiles: Config["profiles"], createdBy: string): ApiToken {
  const parsed = tokenRequestSchema.safeParse(request);
  if (!parsed.success) throw new GatewayError("request_invalid", parsed.error.issues.map(describeIssue).join("; "));
  const { name, tenant, profile, admin = false, register = [], expires_at, ...given } = parsed.data;
  if (profile !== undefined && !Object.hasOwn(profiles, profile)) {
    const names = Object.keys(profiles).join(", ");
    throw new GatewayError("request_invalid", `The config has no profile "${profile}".`, {
      hint: names ? `It has: ${names}.` : 'Add one under "profiles".',
    });
  }
  const createdAt = Date.now();
  const expiresAt = expires_at === undefined ? undefined : Date.parse(expires_at);
  if (expiresAt !== undefined && expiresAt <= createdAt) {
    throw new GatewayError("request_invalid", `The expiry, ${expires_at}, has passed.`, {
      hint: "Give a later time, or none for a token that lasts until it is revoked.",
    });
  }
  const rights = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const home = tenant ?? (profile && profiles[profile]?.tenant) ?? "default";
  const terms = { tenant: home, admin, profile, rights, register };
  return { name, id: randomBytes(6).toString("hex"), terms, createdBy, createdAt, expiresAt };
}

export function createTokenAdmin(deps: TokenAdminDeps): TokenAdmin {
  const { config, tokens, accessLog, credentials, onCreated, onRevoked } = deps;
  return {
    async create(caller, request) {
      requireAdmin(caller, "create tokens");
      const token = draft(request, config.profiles, caller.principal);
      const secret = newSecret();
      if (!(await tokens.add(token, hashOf(secret)))) {
        throw new GatewayError("conflict", `There is already a token named "${token.name}".`, {
          hint: "Choose another name, or revoke that token first.",
        });
      }
      onCreated(token);
      accessLog.changed(caller, "token_created", token);
      return { token, secret };
    },

    async list(caller) {
      requireAdmin(caller, "list tokens");
      return tokens.list();
    },

    async revoke(caller, name) {
      requireAdmin(caller, "revoke tokens");
      const token = await tokens.remove(name);
      // The name is not quoted back, as it may be the secret, given by mistake.
      if (!token) {
        throw new GatewayError("not_found", "No token has that name.", {
          hint: "To see the names, run toolcaddy token list.",
        });
      }
      onRevoked(token.id);
      accessLog.changed(caller, "token_revoked", token);
      await credentials.logOutEndedTokens(caller);
      return token;
    },
  };
}
