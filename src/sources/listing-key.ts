import type { ServerConfig } from "../config/config.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";

/** Servers at one endpoint share a listing, but a registrar must not get to write another's by naming its address. */
export const listingKey = ({ origin, name }: Pick<ServerConfig, "origin" | "name">, endpointKey: string): string =>
  origin === "api" ? fingerprintJson([origin, name, endpointKey]) : endpointKey;
