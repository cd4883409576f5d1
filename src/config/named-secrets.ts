import { z } from "zod";
import { type HostRule, hostRuleSchema } from "./host-rule.js";
import { type ConfigLocation, expandHome, resolvePath } from "./location.js";
import { EntryProblem } from "./problems.js";
import { count, countFromZero } from "./values.js";
import { Variables } from "./variables.js";

const TIMEOUT_MS = 30_000;
const LONGEST_TIMEOUT_MS = 3_600_000;
/** Reading a file is cheap, and agents such as the kubelet replace them. */
const FILE_TTL_MS = 5_000;

const nonEmpty = z.string().min(1);
const secretSchema = z
  .strictObject({
    env: nonEmpty,
    file: nonEmpty,
    command: z.tuple(
      [nonEmpty],
      z.string(),
      'expected a program and its arguments, such as ["op", "read", "op://a/b/c"]',
    ),
    ttl_ms: countFromZero,
    timeout_ms: count,
    grant: z.strictObject({ servers: z.array(nonEmpty).min(1), hosts: z.array(hostRuleSchema).min(1) }),
  })
  .partial()
  .refine(
    ({ env, file, command }) => [env, file, command].filter(Boolean).length === 1,
    'expected exactly one of "env", "file" and "command"',
  );

export const namedSecretsSchema = z.record(nonEmpty, secretSchema).default({});

export type SecretSource =
  | { env: string }
  | { file: string }
  | { command: string; args: string[]; cwd: string }
  /** Why it can't be read, which matters only to what uses it. */
  | { problem: string };

export interface NamedSecret {
  source: SecretSource;
  /** Absent means until the upstream refuses it. */
  ttlMs?: number;
  timeoutMs: number;
  /** The servers registered through the API that may use it, and where they may send it. */
  grant?: { servers: string[]; hosts: HostRule[] };
}
export type NamedSecrets = Record<string, NamedSecret>;

export type NamedSecretsInput = Record<
  string,
  ({ env: string } | { file: string } | { command: readonly string[] }) & {
    /** How long a value is reused. The default is 5,000 for a file, and no limit for a command. */
    ttl_ms?: number;
    /** The default is 30,000. */
    timeout_ms?: number;
    /** The servers registered through the API that may use it, and where they may send it. */
    grant?: { servers: readonly string[]; hosts: readonly string[] };
  }
>;

export function resolveNamedSecrets(
  secrets: z.output<typeof namedSecretsSchema>,
  origin: ConfigLocation,
): NamedSecrets {
  const resolved = Object.entries(secrets).map(([name, secret]): [string, NamedSecret] => [
    name,
    {
      source: sourceOf(secret, origin),
      ttlMs: secret.ttl_ms ?? (secret.command ? undefined : secret.file ? FILE_TTL_MS : 0),
      timeoutMs: Math.min(secret.timeout_ms ?? TIMEOUT_MS, LONGEST_TIMEOUT_MS),
      grant: secret.grant,
    },
  ]);
  return Object.fromEntries(resolved);
}

function sourceOf({ env, file = "", command }: z.output<typeof secretSchema>, origin: ConfigLocation): SecretSource {
  if (env) return { env };
  const variables = new Variables(origin);
  try {
    const [first = "", ...args] = (command ?? [file]).map((word) => variables.expand(word));
    variables.assertAllSet();
    if (!command) return { file: resolvePath(first, origin) };
    return { command: expandHome(first, origin.home), args, cwd: origin.projectFolder };
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    return { problem: error.message };
  }
}
