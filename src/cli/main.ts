#!/usr/bin/env node
import nodeModule from "node:module";
import { join } from "node:path";
import { CommanderError } from "commander";
import { cacheDir } from "../config/location.js";
import { EXIT, reportFailure } from "./failure.js";
import { buildProgram } from "./program.js";

// A reader that has seen enough, such as `head`, closes its pipe. The command still ends in good order.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exitCode = reportFailure(error, false);
});
process.stderr.on("error", () => {});

// From Node 22 on. Not in its default folder, where another user could have put code.
const { enableCompileCache } = nodeModule as { enableCompileCache?(folder: string): unknown };
enableCompileCache?.(join(cacheDir(), "compiled"));

const program = buildProgram();
try {
  await program.parseAsync();
} catch (error) {
  const showedHelp = error instanceof CommanderError && (error.exitCode === 0 || error.code === "commander.help");
  if (showedHelp) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  else process.exitCode = reportFailure(error, program.opts().json === true);
}

// Exiting outright keeps a stray handle from holding the process, but would cut short output that a pipe hasn't taken.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((sent) => stream.write("", sent))));
process.exit();
