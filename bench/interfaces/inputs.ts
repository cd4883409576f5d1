/** Seeded inputs, made for this part alone. */
import { randomInt, randomLcg } from "d3-random";

const WORDS = `the a of to and in for with on after before invoice harbour window ledger parcel orchard meeting budget
  river draft signal kitchen ticket winter report engine garden review café naïve shipped delayed opened measured
  agreed moved checked quiet early heavy spare northern second`.split(/\s+/);

export function seeded(seed: number) {
  const random = randomLcg(seed);
  const below = (limit: number) => randomInt.source(random)(limit)();
  const pick = <Item>(items: readonly Item[]) => items[below(items.length)] as Item;
  const words = (count: number) => Array.from({ length: count }, () => pick(WORDS)).join(" ");
  const digits = (count: number) => Array.from({ length: count }, () => 1 + below(9)).join("");
  return { random, below, pick, words, digits };
}

type Seeded = ReturnType<typeof seeded>;

const moment = (at: number) => new Date(1.7e12 + at * 61_003).toISOString();

/** One item of each kind of result. */
const ITEMS = {
  decimals: ({ random }: Seeded) => JSON.stringify([random() * 360 - 180, random() * 180 - 90]),
  "long ids": ({ digits, words }: Seeded) => `{"id":${digits(19)},"parent":${digits(19)},"label":"${words(2)}"}`,
  chat: ({ words, below }: Seeded, at: number) =>
    JSON.stringify({ role: at % 2 ? "assistant" : "user", content: `${words(5 + below(30))}.\n${words(below(40))}?` }),
  rows: ({ words, below }: Seeded, at: number) =>
    JSON.stringify({
      id: at,
      name: words(2),
      total: below(1e5) / 100,
      open: at % 3 > 0,
      tags: [words(1)],
      at: moment(at),
    }),
  log: ({ words, pick, below }: Seeded, at: number) =>
    `${moment(at)} ${pick(["INFO", "WARN", "DEBUG"])} [worker-${below(16)}] ${words(4 + below(8))} in ${below(900)}ms`,
};

export type Kind = keyof typeof ITEMS;
export const KINDS = Object.keys(ITEMS) as Kind[];

/** The kinds that also come as structured content. Their numbers are the costliest to keep exact. */
export const STRUCTURED_KINDS: Kind[] = ["decimals", "long ids"];

/** Enough of structured content to check it by. A client rounds a long id, and the library gives it as a string. */
export function summaryOf(structuredContent: unknown): string {
  const { items } = structuredContent as { items: object[] };
  return `${items.length} items, the last ${Object.values(items.at(-1) ?? {}).map((value) => Number(value) || value)}`;
}

/** A result of about this size, its last item, and the arguments with which `read_result` gives that item. */
export function resultOf(kind: Kind, bytes: number) {
  const source = seeded(bytes + KINDS.indexOf(kind));
  const items: string[] = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(items.at(-1) as string) + 1) {
    items.push(ITEMS[kind](source, items.length));
  }
  const last = items.at(-1) as string;
  return kind === "log"
    ? { text: items.join("\n"), last, page: { tail: 1 } }
    : { text: `{"items":[${items.join(",")}]}`, last, page: { path: "items[-1]" } };
}

/** An OpenAPI description with this many operations, `get_record_0` and so on. */
export function descriptionOf(operations: number, title: string): object {
  const { words, pick } = seeded(operations);
  const field = () => ({ type: pick(["string", "integer", "boolean"]), description: words(14) });
  const fields = (count: number) => Array.from({ length: count }, (_, at) => [`field_${at}`, field()] as const);
  const paths = Array.from({ length: operations }, (_, at) => {
    const schema = { type: "object", properties: Object.fromEntries(fields(16)) };
    const get = {
      operationId: `get_record_${at}`,
      summary: words(6),
      description: `${words(25)}.\n\n${words(25)}.`,
      parameters: fields(4).map(([name, { type, description }]) => ({
        name,
        in: "query",
        description,
        schema: { type },
      })),
      responses: { 200: { description: words(4), content: { "application/json": { schema } } } },
    };
    return [`/records/${at}`, { get }];
  });
  return { openapi: "3.0.3", info: { title, version: "1" }, paths: Object.fromEntries(paths) };
}
