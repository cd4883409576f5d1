/** The config as the rest of the code sees it. Its settings derive from the schemas in settings.ts and server.ts. */
import type { z } from "zod";
import type { Endpoint, KindInput } from "./endpoints.js";
import type { NamedSecrets } from "./named-secrets.js";
import type { MissingValue } from "./problems.js";
import type { ServerOptions, serverSchema } from "./server.js";
import type { settingsSchema } from "./settings.js";
import type { CamelKeys, DeepReadonly } from "./values.js";

/** A config given in code. It has the keys of the config file, and variables such as `${TOKEN}` are expanded. */
export type ConfigInput = DeepReadonly<
  z.input<typeof settingsSchema> & { mcpServers?: Record<string, z.input<typeof serverSchema> & KindInput> }
>;

/** The settings whose variables and paths are resolved after parsing, which changes their type. */
interface ResolvedSettings {
  workspace: string;
  embeddings: EmbeddingsConfig;
  /** The chat model, or why it can't be used. */
  chat?: ChatConfig | { problem: string };
  secrets: NamedSecrets;
}

/** A loaded config: one shape, whichever client wrote the file. */
export interface Config
  extends Omit<CamelKeys<z.output<typeof settingsSchema>>, keyof ResolvedSettings>,
    ResolvedSettings {
  /** The file's real path, if there is a file. */
  file?: string;
  identity?: ConfigIdentity;
  /** The file's entries. For all the servers in use, ask the `ServerList`. */
  servers: ServerConfig[];
  /** What was odd but harmless, as sentences for the log and `status`. */
  warnings: string[];
  drain: { delaySeconds: number; seconds: number };
}

/** What tells one config file from another, so that it finds its workspace again after a move. */
interface ConfigIdentity {
  /** The path as it was given. */
  path: string;
  /** The real path. */
  file: string;
  /** The fingerprint of each server's entry, by name. */
  entries: Record<string, string>;
  /** The file sets `workspace` itself. */
  named: boolean;
}

export type AgentConfig = Config["agents"][number];

export interface ServerConfig extends ServerOptions {
  name: string;
  /** Who declared it. A server from the API is not trusted with files, variables, secrets or the network at large. */
  origin: "config" | "api" | "library";
  /** Its listing is in the store, and the server is never asked for one. */
  hasRegisteredTools?: boolean;
  /** How to reach the server, or why it is out of use. */
  endpoint: Endpoint | UnusableEndpoint;
  /** Applies the entry's allow and deny lists to a tool's own name. */
  admitsTool(name: string): boolean;
  /** Each tool that the lists and overrides name without a wildcard. */
  namedTools: string[];
  /** Set on an instance's view of its server. The pool does the retrying, so that a call can go elsewhere at once. */
  pooled?: true;
  /** Values that must never be shown: what variables supplied, and credentials in `env`, headers and the URL. */
  secrets: string[];
  /** The secrets that are surely credentials, by the name that supplied them. They are redacted from results too. */
  suppliedCredentials?: string[];
}

export interface ChatConfig {
  /** Whose wire format the endpoint speaks. */
  provider: "openai" | "anthropic";
  /** The base URL, to which `/chat/completions` or `/messages` is added. */
  url: string;
  model: string;
  apiKey?: string;
}

export interface UnusableEndpoint {
  /** `disabled` is the user's choice; `broken` is a fault in the entry. */
  kind: "disabled" | "broken";
  reason: string;
  missing?: MissingValue;
}

export type EmbeddingsConfig = (LocalEmbeddings | OpenAiEmbeddings | NoEmbeddings) & {
  /** False when a worker embeds the tools through SQL, and nodes embed only queries. */
  embedTools?: boolean;
};

interface NoEmbeddings {
  provider: "none";
  /** The name of the model that a worker uses for the SQL surface. */
  model?: string;
}

interface Prefixes {
  queryPrefix: string;
  documentPrefix: string;
}

export interface LocalEmbeddings extends Prefixes {
  provider: "local";
  /** A repository on the Hugging Face Hub. With neither this nor `folder`, the default model is used. */
  model?: string;
  revision?: string;
  /** An absolute folder to read the model from, in place of a download. */
  folder?: string;
  /** The ONNX file within the repository or folder. */
  file?: string;
  pooling: "mean" | "cls";
}

export interface OpenAiEmbeddings extends Prefixes {
  provider: "openai";
  /** The base URL, to which `/embeddings` is added. */
  url: string;
  model: string;
  apiKey?: string;
  dimensions?: number;
  batchSize: number;
}

/** The settings that decide how listed tools are classed and quarantined. */
export type CatalogSettings = Pick<Config, "inferRead" | "screening">;

export const DEFAULT_CATALOG_SETTINGS: CatalogSettings = {
  inferRead: true,
  screening: { hold: "flagged", results: "mark" },
};

/** A program's own functions are scanned as they are registered, and are never quarantined for a change to its code. */
export function catalogSettings({ origin }: Pick<ServerConfig, "origin">, settings: CatalogSettings): CatalogSettings {
  return origin === "library" ? { ...settings, screening: { ...settings.screening, hold: "none" } } : settings;
}

/** Every server now in use: the config's first, then those that were registered. */
export interface ServerList {
  all(): readonly ServerConfig[];
  get(name: string): ServerConfig | undefined;
}
