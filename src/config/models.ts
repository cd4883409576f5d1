import { z } from "zod";
import { GatewayError } from "../lib/errors.js";
import { parseHttpUrl } from "./addresses.js";
import type { ChatConfig, Config, EmbeddingsConfig } from "./config.js";
import { type ConfigLocation, resolvePath } from "./location.js";
import { EntryProblem } from "./problems.js";
import { count } from "./values.js";
import { Variables } from "./variables.js";

export const OPENAI_URL = "https://api.openai.com/v1";

export const PROVIDERS = {
  openai: { url: OPENAI_URL, variable: "OPENAI_API_KEY" },
  anthropic: { url: "https://api.anthropic.com/v1", variable: "ANTHROPIC_API_KEY" },
};

/** The base URL and key of a model service. Throws an `EntryProblem` for a bad URL. */
export function resolveService(
  url: string,
  apiKey: string | undefined,
  origin: ConfigLocation,
  provider: keyof typeof PROVIDERS = "openai",
): { url: string; apiKey?: string } {
  const { url: home, variable } = PROVIDERS[provider];
  // The usual variable holds a key for the provider itself, so no other host is sent it unasked.
  const isHome = parseHttpUrl(url).origin === new URL(home).origin;
  return {
    url: url.trim().replace(/(\/embeddings|\/chat\/completions|\/messages)?\/?$/, ""),
    apiKey: apiKey?.trim() || (isHome ? origin.env[variable] : undefined),
  };
}

const text = z.string().min(1);

export const chatSchema = z.strictObject({
  provider: z.enum(["openai", "anthropic"]).default("openai"),
  url: text.optional(),
  model: text,
  api_key: z.string().optional(),
});

/** An unset variable is reported only when the model is wanted: most commands never ask it anything. */
export function resolveChat(settings: z.output<typeof chatSchema>, origin: ConfigLocation): Config["chat"] {
  try {
    const variables = new Variables(origin);
    const { provider } = settings;
    const [url, model] = [variables.expand(settings.url ?? PROVIDERS[provider].url), variables.expand(settings.model)];
    const apiKey = settings.api_key && variables.expandValue(settings.api_key);
    variables.assertAllSet();
    return { ...resolveService(url, apiKey, origin, provider), provider, model };
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    return { problem: error.message };
  }
}

const EXAMPLE = '"chat": { "url": "http://localhost:11434/v1", "model": "llama3.2" }';

/** `otherwise` is what the user can do without a model, as a sentence. */
export function requireChat(chat: Config["chat"], otherwise?: string): ChatConfig {
  if (chat && !("problem" in chat)) return chat;
  const message = chat ? `"chat" can't be used: ${chat.problem}.` : "No chat model is configured.";
  const hint = [`Give the config one, such as ${EXAMPLE}.`, otherwise].filter(Boolean).join(" ");
  throw new GatewayError("config_invalid", message, { hint });
}

export const requireDelegateModel = ({ chat }: Pick<Config, "chat">): ChatConfig =>
  requireChat(
    chat,
    'The "delegate" mode needs it. Or set "tool_exposure_mode" to "direct_discovery" or "direct_flat", which need none.',
  );

const OPENAI_MODEL = "text-embedding-3-small";
const BATCH_SIZE = 64;

const name = z.string().min(1);
const fields = z
  .object({
    provider: z.enum(["local", "openai", "none"]),
    model: name,
    revision: name,
    folder: name,
    file: name,
    pooling: z.enum(["mean", "cls"]),
    query_prefix: z.string(),
    document_prefix: z.string(),
    url: name,
    api_key: z.string(),
    dimensions: count,
    batch_size: count,
    embed_tools: z.boolean(),
  })
  .partial();

export const EMBEDDINGS_KEYS = Object.keys(fields.shape);

export const embeddingsSchema = z.preprocess(
  (value) => (typeof value === "string" ? { provider: value } : value),
  fields
    .refine(({ provider = "local", url, api_key }) => provider !== "local" || !(url || api_key), {
      path: ["provider"],
      error: 'a "url" or "api_key" needs "provider": "openai"',
    })
    .refine(({ provider, url, model }) => provider !== "openai" || !url || url === OPENAI_URL || model, {
      path: ["model"],
      error: "name the model that this endpoint serves",
    }),
);

/** Throws an `EntryProblem` for an unset variable or a bad URL. */
export function resolveEmbeddings(settings: z.output<typeof fields>, origin: ConfigLocation): EmbeddingsConfig {
  if (settings.provider === "none") return { provider: "none", model: settings.model };
  const variables = new Variables(origin);
  const [model, revision, folder, file, url = OPENAI_URL] = (
    ["model", "revision", "folder", "file", "url"] as const
  ).map((key) => settings[key] && variables.expand(settings[key]));
  const apiKey = settings.api_key && variables.expandValue(settings.api_key);
  variables.assertAllSet();

  const common = {
    queryPrefix: settings.query_prefix ?? "",
    documentPrefix: settings.document_prefix ?? "",
    embedTools: settings.embed_tools,
  };
  if (settings.provider !== "openai") {
    const pooling = settings.pooling ?? "mean";
    return {
      provider: "local",
      model,
      revision,
      folder: folder && resolvePath(folder, origin),
      file,
      pooling,
      ...common,
    };
  }
  return {
    provider: "openai",
    ...resolveService(url, apiKey, origin),
    model: model ?? OPENAI_MODEL,
    dimensions: settings.dimensions,
    batchSize: settings.batch_size ?? BATCH_SIZE,
    ...common,
  };
}
