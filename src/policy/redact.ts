import { redactExact } from "../lib/redact.js";

export { redactExact as redact };
export const redactor = (secrets: readonly string[]) => (text: string) => redactExact(text, secrets);
