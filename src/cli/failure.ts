/** The one place where an error becomes a message and an exit status. */

import { constants } from "node:os";
import { CommanderError } from "commander";
import { asGatewayError, type ErrorCode, GatewayError } from "../lib/errors.js";
import { io } from "./surroundings.js";
import { printJson } from "./terminal/output.js";
import { paintFor, plainText } from "./terminal/text.js";

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;

/** As a shell reports a command that a signal ended. */
export const exitStatusAfter = (signal: NodeJS.Signals) => 128 + constants.signals[signal];

const USAGE_CODES: readonly ErrorCode[] = ["config_invalid", "request_invalid"];

function usageError({ message }: CommanderError): GatewayError {
  const cause = message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
  return new GatewayError("request_invalid", cause, { hint: "Add --help to see the usage." });
}

/** Returns the exit status. */
export function reportFailure(error: unknown, json: boolean): number {
  const { code, message, hint, details } = error instanceof CommanderError ? usageError(error) : asGatewayError(error);
  if (json) printJson({ error: { code, message, hint, details } });
  else {
    const text = plainText([message, hint].filter(Boolean).join("\n"));
    io().stderr.write(`${paintFor(io().stderr).red("error:")} ${text}\n`);
  }
  return USAGE_CODES.includes(code) ? EXIT.usage : EXIT.failed;
}
