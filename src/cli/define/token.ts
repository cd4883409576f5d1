import { type Command, InvalidArgumentError } from "commander";
import type { Quota, RateLimit, Selector } from "../../domain/rights.js";
import { SAFETY_CLASSES } from "../../domain/safety-class.js";
import { lazily } from "../lazily.js";
import { listOf, nonEmpty } from "../option-values.js";

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const SELECTOR_KEYS = new Map<string, keyof Selector>([
  ["server", "servers"],
  ["tool", "tools"],
  ["tag", "tags"],
  ["class", "classes"],
  ["sensitivity", "sensitivity"],
]);

/** Of `30d` or `m`. NaN for anything else. */
function secondsIn(text: string): number {
  const [, count, unit = ""] = /^([1-9]\d{0,4})?([smhd])$/.exec(text) ?? [];
  return Number(count ?? 1) * (SECONDS[unit] ?? Number.NaN);
}

function expiry(text: string): string {
  const at = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Date.now() + secondsIn(text) * 1000;
  if (!Number.isNaN(at)) return new Date(at).toISOString();
  throw new InvalidArgumentError("Expected a span such as 12h or 90d, or a date such as 2030-01-31.");
}

function rateLimit(text: string): RateLimit {
  const [, calls, span = ""] = /^([1-9]\d*)\/(.+)$/.exec(text) ?? [];
  if (secondsIn(span) > 0) return { calls: Number(calls), per_seconds: secondsIn(span) };
  throw new InvalidArgumentError("Expected calls and a span, such as 60/m or 5/10s.");
}

function quota(text: string): Quota {
  const [, calls, per] = /^([1-9]\d*)\/(hour|day|month)$/.exec(text) ?? [];
  if (per) return { calls: Number(calls), per: per as Quota["per"] };
  throw new InvalidArgumentError("Expected calls by the hour, day or month, such as 1000/day.");
}

function rule(text: string, earlier: Selector = {}): Selector {
  const [, kind = "", values = ""] = /^(\w+)=(.*)$/.exec(text) ?? [];
  const key = SELECTOR_KEYS.get(kind) ?? [...SELECTOR_KEYS.values()].find((plural) => plural === kind);
  if (key) return { ...earlier, [key]: listOf(key === "classes" ? SAFETY_CLASSES : undefined)(values, earlier[key]) };
  throw new InvalidArgumentError(`Expected KIND=VALUES, where KIND is one of ${[...SELECTOR_KEYS.keys()].join(", ")}.`);
}

export function defineToken(program: Command): void {
  const load = () => import("../commands/token.js");
  const token = program.command("token").description("list, create and revoke API tokens").action(lazily(load));
  token.command("list").description("list the tokens, without their secrets").action(lazily(load));
  token
    .command("create")
    .description("make a token, and print its secret this once")
    .argument("<name>", "who or what will use it")
    .option("--tenant <name>", 'its tenant (default: the profile\'s, else "default")', nonEmpty)
    .option("--profile <name>", "a profile in the config, whose rights it has", nonEmpty)
    .option("--scope <scopes>", "scopes that it holds", listOf())
    .option("--allow <kind=values>", "only these, by server, tool, tag, class or sensitivity", rule)
    .option("--deny <kind=values>", "never these", rule)
    .option("--rate-limit <calls/span>", "such as 60/m", rateLimit)
    .option("--quota <calls/period>", "such as 1000/day", quota)
    .option(
      "--register <patterns>",
      "server names that it may register; it calls only what --allow, --scope or --profile grants",
      listOf(),
    )
    .option("--admin", "may approve, release, and manage tokens and the registry")
    .option("--expires <when>", "a span such as 90d, or a date (default: never)", expiry)
    .action(lazily(async () => ({ run: (await load()).create })));
  token
    .command("revoke")
    .description("end a token, also in running gateways")
    .argument("<name>", "the token's name")
    .action(lazily(async () => ({ run: (await load()).revoke })));
}
