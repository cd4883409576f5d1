import { createInterface } from "node:readline/promises";
import type { Ask } from "../../policy/confirmation/question.js";
import { io } from "../surroundings.js";

/** Asks on stderr, which leaves stdout to the result. Gives "" if the user breaks off. */
export async function askLine(prompt: string, signal?: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: io().stdin, output: io().stderr });
  const closed = new Promise<undefined>((resolve) => terminal.once("close", () => resolve(undefined)));
  const reply = await Promise.race([terminal.question(prompt, { signal }).catch(() => undefined), closed]);
  terminal.close();
  if (reply === undefined) io().stderr.write("\n");
  return reply ?? "";
}

/** Anything but a yes is a no. */
export const askAtTerminal: Ask = async ({ text, always }, signal) => {
  io().stderr.write(`${text}\n\n`);
  const reply = await askLine(`Allow? [y] once, ${always ? "[a] always for this tool, " : ""}[N] no: `, signal);
  if (/^\s*a(lways)?\s*$/i.test(reply)) return "always";
  return /^\s*(y|yes|once)\s*$/i.test(reply) ? "once" : "declined";
};
