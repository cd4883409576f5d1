/** The tokenizer's process. It answers each map of texts with a map of their counts, in the order asked. */
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

// In a tool's description, `<|endoftext|>` is text like any other.
const ORDINARY_TEXT = { disallowedSpecial: new Set<string>() };

// The channel alone keeps this process alive, so it ends with the gateway.
process.on("message", (texts: Map<string, string>) => {
  process.send?.(new Map([...texts].map(([key, text]) => [key, countTokens(text, ORDINARY_TEXT)])));
});
