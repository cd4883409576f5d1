/** Makes commands of the operations that declare one. */
import type { z } from "zod";
import { GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { download, type Operation, perform } from "../operations/operation.js";
import type { CommandForm } from "./command.js";
import { EXIT, exitStatusAfter, type Invocation } from "./invocation.js";
import { report, withSession } from "./session.js";

function printDownload(operation: Operation, input: JsonObject, invocation: Invocation): Promise<number> {
  if (invocation.options.json) {
    const hint = "For JSON, use --export jsonl.";
    throw new GatewayError("request_invalid", "--export and --json can't be used together.", { hint });
  }
  /** Resolves once the reader has taken the text: to false if the reader has gone, as `head` does. */
  const write = (text: string) =>
    new Promise<boolean>((resolve) => invocation.io.stdout.write(text, (error) => resolve(!error)));
  return withSession(invocation, { oneShot: true }, async (session) => {
    const { result } = await perform(operation, input, session);
    for await (const text of (result as z.output<typeof download>).pieces) {
      const outcome = await Promise.race([invocation.stopped, write(text)]);
      if (outcome !== true) return outcome ? exitStatusAfter(outcome) : EXIT.done;
    }
    return EXIT.done;
  });
}

function toCommand(operation: Operation, command: NonNullable<Operation["command"]>): CommandForm {
  const { reads, around = (work) => work(), text, failed } = command;
  const run: Operation["run"] = (input, context) => around(() => operation.run(input, context), context);
  return {
    ...operation,
    ...command,
    input: { ...operation.input, ...command.switches },
    ...reads,
    async run(given, invocation) {
      const input = reads ? await reads.read(given as never, invocation) : given;
      if (operation.output === download) return printDownload(operation, input, invocation);
      return report(invocation, async (session) => {
        const { result, json } = await perform({ ...operation, run }, input, session);
        return { json, lines: () => text?.(result, { ...session, input }) ?? [], failed: failed?.(result, input) };
      });
    },
  };
}

export const operationCommands = (operations: Operation[]) =>
  operations.flatMap((operation) => (operation.command ? toCommand(operation, operation.command) : []));
