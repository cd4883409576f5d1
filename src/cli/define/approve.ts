import { type Command, Option } from "commander";
import { lazily } from "../lazily.js";

const ACTIONS = {
  always: "approve the tool for that caller, with any arguments, until its definition changes",
  show: "print the call with its whole arguments, and decide nothing",
  deny: "refuse the call",
  standing: "list the approvals that were given with --always",
  revoke: "end an approval that was given with --always",
};

export function defineApprove(program: Command): void {
  const command = program
    .command("approve")
    .description("list the calls that wait for approval, or approve or deny one")
    .argument("[id]", "the approval id that the refused call gave")
    .action(lazily(() => import("../commands/approve.js")));
  command.addOption(
    new Option("--cursor <cursor>", "list the next page of waiting calls").conflicts(Object.keys(ACTIONS)),
  );
  for (const [name, description] of Object.entries(ACTIONS)) {
    const others = Object.keys(ACTIONS).filter((other) => other !== name);
    command.addOption(new Option(`--${name}`, description).conflicts(others));
  }
}
