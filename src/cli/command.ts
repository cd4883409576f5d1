/** Turns a command's declaration into commander's arguments and options, and what the user typed into its input. */
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { GatewayError, messageOf } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { baseSchema, choices, describeNumber, type Flag, fieldDescription, textParser } from "../operations/flags.js";
import type { CommandSyntax, InputOf, Operation, Shape } from "../operations/operation.js";
import type { Invocation } from "./invocation.js";

/** One way to use a command. Most come from an operation, and the particular ones are in `commands/`. */
export interface CommandForm<Fields extends Shape = Shape>
  extends CommandSyntax<Fields>,
    Pick<Operation, "route" | "http"> {
  summary: string;
  description?: string;
  input?: Fields;
  /** What `--json` prints, as a schema or in words. */
  output?: z.ZodType | string;
  /** Resolves to the exit status. */
  run(input: InputOf<Fields>, invocation: Invocation): Promise<number>;
}

export const command = <Fields extends Shape>(form: CommandForm<Fields>) => form as unknown as CommandForm;

/** An argument or an option. */
interface Parameter {
  key: string;
  /** As commander writes it: `<tool-id>`, or `--limit <n>`. */
  name: string;
  description: string;
  required: boolean;
  default: unknown;
  parse(text: string, earlier: unknown): unknown;
}

export interface Usage {
  form: CommandForm;
  text: string;
  /** The command's name, such as `server add`. */
  words: string;
  args: Parameter[];
  options: Parameter[];
}

const USAGE_PART = /--([\w-]+)(?: <([\w-]+)>)?|[<[]([\w-]+)(?:\.\.\.)?[>\]]/g;
const PROFILE = z.string().optional().describe("Have only the rights of this profile. Or set `TOOLCADDY_PROFILE`");
const PROFILE_KEY = "as_profile";

function impliedOptionName(key: string, schema: z.ZodType): string {
  const name = key.replaceAll("_", "-");
  const { type } = baseSchema(schema).def;
  if (type === "boolean") return schema.safeParse(undefined).data ? `--no-${name}` : `--${name}`;
  return `--${name} <${type === "number" ? "n" : type === "array" ? "list" : "value"}>`;
}

function parameter(key: string, schema: z.ZodType, flag: Flag, written?: string): Parameter {
  const base = baseSchema(schema);
  const fallback = flag.default ?? schema.safeParse(undefined).data;
  const parse = (flag.parse ?? textParser(schema)) as Parameter["parse"];
  const notes = [
    flag.description ?? fieldDescription(schema),
    choices(schema) && `One of: ${choices(schema)?.join(", ")}`,
    base instanceof z.ZodNumber && describeNumber(base).replace("a", "A"),
    fallback && fallback !== true && `The default is ${fallback}`,
  ];
  return {
    key,
    name: flag.name ?? written ?? impliedOptionName(key, schema),
    description: notes.filter(Boolean).join(". "),
    required: written !== undefined && !written.startsWith("["),
    default: flag.default,
    parse(text, earlier) {
      try {
        return parse(text, earlier);
      } catch (error) {
        throw new InvalidArgumentError(messageOf(error));
      }
    },
  };
}

function readUsage(form: CommandForm, text: string): Usage {
  const { input = {}, flags = {}, summary, takesProfile } = form;
  const flagOf = (key: string) => (typeof flags[key] === "string" ? { name: flags[key] } : flags[key] || {});
  const written = [...text.matchAll(USAGE_PART)].map(([part, option, value, argument]) => {
    const key = (argument ?? value ?? option ?? "").replaceAll("-", "_");
    // An option that is no input key only chooses this form.
    return parameter(key, input[key] ?? z.boolean().describe(summary), flagOf(key), part);
  });
  const others = Object.entries(input)
    .filter(([key]) => flags[key] !== false && !written.some((one) => one.key === key))
    .map(([key, schema]) => parameter(key, schema, flagOf(key)));
  const profile = takesProfile ? [parameter(PROFILE_KEY, PROFILE, { name: "--profile <name>" })] : [];
  const all = [...written, ...others, ...profile];
  const options = all.filter(({ name }) => name.startsWith("-"));
  const [words = text] = text.split(/ [-<[]/);
  return { form, text, words, options, args: all.filter((one) => !options.includes(one)) };
}

export const readUsages = (form: CommandForm) => [form.usage].flat().map((text) => readUsage(form, text));

const attributeName = ({ name }: Parameter) => new Option(name).attributeName();
const takesMany = ({ name }: Parameter) => name.includes("...");

function fits({ args, options }: Usage, words: string[], given: string[]): boolean {
  const most = args.some(takesMany) ? Number.POSITIVE_INFINITY : args.length;
  return (
    words.length >= args.filter(({ required }) => required).length &&
    words.length <= most &&
    options.every((option) => !option.required || given.includes(attributeName(option))) &&
    given.every((name) => options.some((option) => attributeName(option) === name))
  );
}

async function misuse(command: Command, usages: Usage[]): Promise<GatewayError> {
  const [word] = command.args;
  const names = command.commands.map((subcommand) => subcommand.name());
  if (word === undefined || names.length === 0 || command.registeredArguments.length > 0) {
    return new GatewayError("request_invalid", `The arguments and options fit no use of ${usages[0]?.words}.`, {
      hint: `Write: ${usages.map(({ text }) => `toolcaddy ${text}`).join(", or: ")}. Add --help for the options.`,
    });
  }
  const meant = (await import("../config/problems.js")).nearMiss(word, names);
  const hint = meant ? `Did you mean ${meant}?` : `${command.name()} takes: ${names.join(", ")}.`;
  return new GatewayError("request_invalid", `Unknown command '${word}'.`, { hint });
}

function argumentValue(argument: Parameter, words: string[]): unknown {
  const [word] = words;
  try {
    if (word === undefined) return undefined;
    return takesMany(argument)
      ? words.reduce<unknown>((value, next) => argument.parse(next, value), undefined)
      : argument.parse(word, undefined);
  } catch (error) {
    throw new GatewayError("request_invalid", `${argument.name} is not valid. ${messageOf(error)}`);
  }
}

/** The message names the parameter and leaves out its value, which may be a secret. */
function checkInput({ form, args, options }: Usage, values: JsonObject): JsonObject {
  const { data, error } = z.object(form.input ?? {}).safeParse(values);
  if (data) return data;
  const faults = error.issues.map(({ path: [key], message }) => {
    return `${[...args, ...options].find((one) => one.key === key)?.name ?? String(key)}: ${message}`;
  });
  throw new GatewayError("request_invalid", `${faults.join("; ")}.`, { hint: "Add --help to see the usage." });
}

/** Runs the form of a command that fits what was typed, and resolves to its exit status. */
async function runForm(command: Command, usages: Usage[], invocation: Invocation): Promise<number> {
  const typed = command.optsWithGlobals();
  const given = command.options
    .map((option) => option.attributeName())
    .filter((name) => command.getOptionValueSourceWithGlobals(name) === "cli");
  const usage = usages.find((one) => fits(one, command.args, given));
  if (!usage) throw await misuse(command, usages);

  const entries = [
    ...usage.args.map((argument, at) => [
      argument.key,
      argumentValue(argument, command.args.slice(at)) ?? argument.default,
    ]),
    ...usage.options.map((option) => [option.key, typed[attributeName(option)] ?? option.default]),
  ];
  const values = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  const profile = usage.form.takesProfile && (values[PROFILE_KEY] ?? invocation.io.env.TOOLCADDY_PROFILE);
  // A name that failed to expand must not give every right.
  if (profile?.trim() === "") throw new GatewayError("request_invalid", "TOOLCADDY_PROFILE is empty.");
  invocation.options = { ...invocation.options, profile };
  return usage.form.run(checkInput(usage, values), invocation);
}

/** Gives a command the arguments and options of all its usages. `finish` gets the exit status. */
export function defineCommand(
  command: Command,
  usages: Usage[],
  invocation: Invocation,
  finish: (status: number) => void,
) {
  const several = usages.length > 1;
  const explanations = usages.map(({ text, form: { summary, description } }) =>
    [several ? `${text}: ${summary}.` : `${summary}.`, description].filter(Boolean).join(" "),
  );
  command.description(explanations.join("\n\n")).allowExcessArguments();

  const [longest] = usages.toSorted((a, b) => b.args.length - a.args.length);
  for (const { name, description } of longest?.args ?? []) {
    const argument = new Argument(name, description);
    command.addArgument(several ? argument.argOptional() : argument);
  }
  for (const { name, description, parse, required } of usages.flatMap(({ options }) => options)) {
    const option = new Option(name, description).makeOptionMandatory(required && !several);
    if (command.options.some(({ long }) => long === option.long)) continue;
    command.addOption(option.required ? option.argParser(parse) : option);
  }
  command.action(async () => finish(await runForm(command, usages, invocation)));
}
