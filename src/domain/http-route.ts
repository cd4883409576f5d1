/** The metadata that says how a tool is called over plain HTTP. */
import { z } from "zod";

function isEndpoint(text: string): boolean {
  if (text.startsWith("/")) return !text.startsWith("//");
  // An argument may not choose the host, and a password belongs in a secret.
  return /^https?:\/\/[^/?#{}@\\]+([/?]|$)/i.test(text) && URL.canParse(text);
}

export const endpointSchema = z
  .string()
  .refine(
    isEndpoint,
    "expected a path that starts with /, or an http(s) URL with no {placeholder} or login in its host",
  )
  .refine((text) => !text.includes("${"), 'variables are not expanded here; put them in the server\'s "url"');

export const methodSchema = z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]);

export const securitySchema = z
  .strictObject({
    scheme: z.enum(["none", "api_key", "bearer", "oauth2", "mtls"]),
    in: z.enum(["header", "query", "cookie"]).optional(),
    name: z.string().min(1).optional(),
    /** An entry of the config's `secrets`, to send in place of the server's credential. */
    secret: z.string().min(1).optional(),
    token_endpoint: z.url().optional(),
  })
  .refine((security) => security.in === "query" || /^[\w!#$%&'*+.^`|~-]*$/.test(security.name ?? ""), {
    path: ["name"],
    error: "expected the name of a header or cookie",
  })
  .refine(({ scheme, secret }) => !secret || (scheme !== "none" && scheme !== "mtls"), {
    path: ["secret"],
    error: "only api_key, bearer and oauth2 send one",
  });
