/** Where an operation is served, and where its credential goes. */
import type { OpenApiEndpoint } from "../../../config/endpoints.js";
import { asArray, asObject, type JsonObject } from "../../../lib/json/values.js";
import type { KeyPlace } from "../../rest/key-place.js";
import { PLACEHOLDER } from "../../rest/url-parts.js";
import { type Description, trimmedText } from "../read/description.js";

export type Setting = Pick<OpenApiEndpoint, "url" | "headers" | "auth" | "serverVariables">;

/** The address that paths go under. A configured `url` stands for every server, so no call goes elsewhere. */
export function baseUrl({ address }: Description, servers: unknown, setting: Setting): string | undefined {
  const server = asObject(asArray(servers)[0]);
  const written = (trimmedText(server.url) ?? "/").replace(PLACEHOLDER, (whole, name: string) =>
    String(setting.serverVariables[name] ?? asObject(asObject(server.variables)[name]).default ?? whole),
  );
  if (setting.url) {
    const url = new URL(setting.url);
    if (url.pathname === "/" && /^\/(?!\/)/.test(written)) url.pathname = written;
    return url.href;
  }
  const url = !written.includes("{") && URL.canParse(written, address) ? new URL(written, address) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

function schemeKeyPlace({ type, scheme, name, in: location }: JsonObject): KeyPlace[] {
  if (type === "oauth2" || type === "openIdConnect" || /^bearer$/i.test(String(scheme))) return [{ in: "bearer" }];
  const known = location === "header" || location === "query" || location === "cookie";
  return type === "apiKey" && known && typeof name === "string" ? [{ in: location, name }] : [];
}

/** Many descriptions define a scheme and never say what needs it, so silence means any of them. */
export function keyPlaces(description: Description, security: unknown): KeyPlace[] | null {
  const { root } = description;
  const schemes = asObject(root.securityDefinitions ?? asObject(root.components).securitySchemes);
  const names = Array.isArray(security) ? security.flatMap((one) => Object.keys(asObject(one))) : Object.keys(schemes);
  if (Array.isArray(security) && names.length === 0) return null;
  return names.flatMap((name) => schemeKeyPlace(description.peek(schemes[name])));
}

/** Whether the config's `headers` or `url` give this parameter its value. */
export function isSetInConfig({ headers, url }: Setting, location: string, name: string): boolean {
  if (location === "query") return url !== undefined && new URL(url).searchParams.has(name);
  return location === "header" && Object.keys(headers).some((key) => key.toLowerCase() === name.toLowerCase());
}
