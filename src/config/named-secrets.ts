/** Reads the `secrets` setting: where each named secret comes from. */

import { z } from "zod";
import { type DeepReadonly, key } from "../domain/keys.js";
import { hostRuleSchema } from "./host-rule.js";
import { type ConfigLocation, expandHome, resolvePath } from "./location.js";
import { EntryProblem } from "./problems.js";
import { count, countFromZero, text, texts } from "./values.js";
import { Variables } from "./variables.js";

const TIMEOUT_MS = 30_000;
const LONGEST_TIMEOUT_MS = 3_600_000;
/** Reading a file is cheap, and agents such as the kubelet replace them. */
const FILE_TTL_MS = 5_000;

const grantSchema = z.strictObject({
  servers: key(texts.min(1), "The registered servers that may use it."),
  hosts: key(z.array(hostRuleSchema).min(1), "Where they may send it."),
});
const secretSchema = z
  .strictObject({
    env: key(text, "A variable of the gateway's environment. Give exactly one of `env`, `file` and `command`."),
    file: key(text, "A path, relative to the config. UTF-8, or UTF-16 as Windows PowerShell writes it."),
    command: key(
      z.tuple(
        [text],
        z.string(),
        'expected a program and its arguments, such as ["op", "read", "op://a/b/c"]',
      ) as z.ZodType<[string, ...string[]], string[]>,
      "A program and its arguments. Its standard output is the secret.",
    ),
    ttl_ms: key(countFromZero, "How long a value is reused.", {
      default: `${FILE_TTL_MS} for a file; no limit for a command`,
    }),
    timeout_ms: key(count, "How long a read may take, up to an hour.", { default: `${TIMEOUT_MS}` }),
    grant: key(grantSchema, "Lets servers that were registered through the API use it."),
  })
  .partial()
  .refine(
    ({ env, file, command }) => [env, file, command].filter(Boolean).length === 1,
    'expected exactly one of "env", "file" and "command"',
  );

export const namedSecretsSchema = z.record(text, secretSchema).default({});

export type SecretSource =
  | { env: string }
  | { file: string }
  /** With `shell`, the command is a line for the shell, which gets these variables too. */
  | { command: string; args: readonly string[]; cwd: string; shell?: { variables: Record<string, string> } }
  /** Why the secret can't be read. This breaks only what uses it. */
  | { problem: string };

export type NamedSecrets = DeepReadonly<ReturnType<typeof resolveNamedSecrets>>;

export function resolveNamedSecrets(secrets: z.output<typeof namedSecretsSchema>, location: ConfigLocation) {
  const resolve = (secret: z.output<typeof secretSchema>) => ({
    source: resolveSource(secret, location),
    // With no TTL, a value is reused until the upstream refuses it.
    ttlMs: secret.ttl_ms ?? (secret.command ? undefined : secret.file ? FILE_TTL_MS : 0),
    timeoutMs: Math.min(secret.timeout_ms ?? TIMEOUT_MS, LONGEST_TIMEOUT_MS),
    grant: secret.grant,
  });
  return Object.fromEntries(Object.entries(secrets).map(([name, secret]) => [name, resolve(secret)]));
}

function resolveSource(
  { env, file = "", command }: z.output<typeof secretSchema>,
  location: ConfigLocation,
): SecretSource {
  if (env) return { env };
  const variables = new Variables(location);
  try {
    const [first = "", ...args] = (command ?? [file]).map((word) => variables.expand(word));
    variables.assertAllSet();
    if (!command) return { file: resolvePath(first, location) };
    return { command: expandHome(first, location.home), args, cwd: location.projectFolder };
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    return { problem: error.message };
  }
}
