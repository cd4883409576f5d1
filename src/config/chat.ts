import { z } from "zod";
import { GatewayError } from "../lib/errors.js";
import type { ChatConfig, Config } from "./config.js";
import { PROVIDERS, resolveService } from "./model-service.js";
import type { Origin } from "./origin.js";
import { EntryProblem } from "./problems.js";
import { Variables } from "./variables.js";

const text = z.string().min(1);

export const chatSchema = z.strictObject({
  provider: z.enum(["openai", "anthropic"]).default("openai"),
  url: text.optional(),
  model: text,
  api_key: z.string().optional(),
});

/** An unset variable is reported only when the model is wanted: most commands never ask it anything. */
export function resolveChat(settings: z.output<typeof chatSchema>, origin: Origin): Config["chat"] {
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
