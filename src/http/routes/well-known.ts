/** RFC 9728 metadata, from which a client learns where to get a token. */
import type { FastifyRequest } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { OidcConfig } from "../../config/sections.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";
const RESOURCES = [
  { path: "", operationId: "getResourceMetadata", summary: "Learn where to get a token for the gateway" },
  { path: "/mcp", operationId: "getMcpResourceMetadata", summary: "Learn where to get a token for MCP" },
];

const metadata = z.object({
  resource: z.string(),
  resource_name: z.string(),
  authorization_servers: z.array(z.string()),
  bearer_methods_supported: z.array(z.string()),
  scopes_supported: z.array(z.string()).optional(),
});

/** Forwarding headers are not believed: behind a proxy, the operator says what the address is. */
function baseUrl({ host }: FastifyRequest, { public_url }: OidcConfig): string {
  return public_url ?? (URL.parse(`http://${host}`)?.origin ?? "").replaceAll('"', "%22");
}

/** Of the resource that this request is for: the MCP endpoint, or the gateway as a whole. */
export function metadataUrl(request: FastifyRequest, oidc: OidcConfig): string {
  return baseUrl(request, oidc) + METADATA_PATH + (request.routeOptions.url === "/mcp" ? "/mcp" : "");
}

export const wellKnownRoutes: FastifyPluginAsyncZod<{ oidc: OidcConfig }> = async (app, { oidc }) => {
  for (const { path, ...described } of RESOURCES) {
    const schema = { ...described, tags: ["gateway"], response: { 200: metadata } };
    app.get(METADATA_PATH + path, { config: { public: true }, schema }, async (request) => ({
      resource: baseUrl(request, oidc) + path,
      resource_name: "Toolcaddy",
      authorization_servers: [oidc.issuer],
      bearer_methods_supported: ["header"],
      scopes_supported: oidc.request_scopes.length > 0 ? [...oidc.request_scopes] : undefined,
    }));
  }
};
