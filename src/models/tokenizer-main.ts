/** The tokenizer's process. It answers each list of texts with their o200k token counts. */
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { answerRequests } from "../lib/processes/helper-process.js";

// In a tool's description, `<|endoftext|>` is text like any other.
const ORDINARY_TEXT = { disallowedSpecial: new Set<string>() };

answerRequests((texts: string[]) => texts.map((text) => countTokens(text, ORDINARY_TEXT)));
