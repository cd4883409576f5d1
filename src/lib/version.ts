import { createRequire } from "node:module";

export const VERSION = (createRequire(import.meta.url)("#package") as { version: string }).version;

/** How the gateway names itself to clients and servers. */
export const IDENTITY = { name: "toolcaddy", version: VERSION };
