/** The classes of what a SQL statement does. It goes by keywords, since no one parser knows every dialect. */
import type { SafetyClass } from "../../domain/safety-class.js";

interface Dialect {
  /** What opens a quote or a comment. */
  openers: RegExp;
  /** The openers after which a backslash escapes the next character. */
  escaping?: string[];
  nestedComments?: boolean;
}

/** MySQL runs what is in a comment that opens with `!`, and reads `--1` as a number. */
const MYSQL_OPENERS = /['"`#]|^--|--(?=\s|(?:drop|delete|update|insert|alter|create|grant) )|\/\*(?!m?!)/g;

/** Dialects disagree on where a quote or a comment ends, so text is read in each and the findings are added up. */
const DIALECTS: Dialect[] = [
  // PostgreSQL and DuckDB; SQLite; SQL Server; Oracle
  { openers: /(?<![\w$])(e'|\$(?!\d)\w*\$)|['"`]|--|\/\*/g, escaping: ["e'"], nestedComments: true },
  { openers: /['"`[]|--|\/\*/g },
  { openers: /['"`[]|--|\/\*/g, nestedComments: true },
  { openers: /\bn?q'\S|['"`]|--|\/\*/g },
  // MySQL, with and without NO_BACKSLASH_ESCAPES
  { openers: MYSQL_OPENERS, escaping: ["'", '"'] },
  { openers: MYSQL_OPENERS },
  // BigQuery; Snowflake and Cypher
  { openers: /'''|"""|['"`#]|--|\/\*/g, escaping: ["'''", '"""', "'", '"', "`"] },
  { openers: /\$\$|['"`]|--|\/\/|\/\*/g, escaping: ["'"] },
];
const LINE_COMMENTS = ["--", "#", "//"];
const BRACKETS: Record<string, string> = { "[": "]", "(": ")", "{": "}", "<": ">", "/*": "*/" };
const TOKEN = /\d+\.?\d*|[\p{L}_@$#][\p{L}\p{N}_@$#]*|\S/gu;

function closerOf(opener: string): string {
  if (LINE_COMMENTS.includes(opener)) return "\n";
  if (/^n?q'/.test(opener)) return `${BRACKETS[opener.slice(-1)] ?? opener.slice(-1)}'`;
  return BRACKETS[opener] ?? opener.replace(/^e/, "");
}

/** The text with a space for each comment, and `_` for each string or quoted name. */
function withoutQuotes(text: string, { openers, escaping, nestedComments }: Dialect): string {
  let code = "";
  let at = 0;
  openers.lastIndex = 0;
  for (let found = openers.exec(text); found; found = openers.exec(text)) {
    const [opener] = found;
    const closer = closerOf(opener);
    const escapes = escaping?.includes(opener);
    const isLine = closer === "\n";
    code += text.slice(at, found.index) + (isLine || opener === "/*" ? " " : " _ ");
    at = openers.lastIndex;
    for (let depth = 1; depth > 0 && at < text.length; ) {
      const closes = text.startsWith(closer, at) || (isLine && nestedComments && text[at] === "\r");
      const opens = nestedComments && opener === "/*" && text.startsWith(opener, at);
      depth += closes ? -1 : opens ? 1 : 0;
      at += closes ? closer.length : opens || (escapes && text[at] === "\\") ? 2 : 1;
    }
    openers.lastIndex = at;
  }
  return (code + text.slice(at)).replace(/\/\*m?!\d*|\*\//g, " ");
}

/** Each statement as tokens with one space between them. A dotted name is one token, so `t.delete` is no keyword. */
function statementsIn(code: string): string[] {
  const spaced = (code.match(TOKEN) ?? []).join(" ").replaceAll(" . ", ".");
  return spaced.split(";").map((statement) => statement.trim());
}

const anyOf = (...patterns: string[]) => new RegExp(`(?:^| )(?:${patterns.join("|")})(?= |$)`);
const MODIFIERS = "(?:(?:or replace|global|local|temp|temporary|unique|materialized|external|foreign|virtual) ){0,3}";
const OBJECT = `${MODIFIERS}(?:table|tables|database|schema|view|index|sequence|function|procedure|trigger|type|extension)`;
const ACCOUNT = "(?:user|role|login|group|policy)";
const UPDATE = "update (?!set )(?:\\S+ ){1,4}set";

/** A pattern without `^` counts anywhere: in a CTE, under EXPLAIN, which may run it, or in a batch that has no semicolons. */
const SIGNS: [SafetyClass, RegExp][] = [
  [
    "destructive",
    anyOf(
      `drop (?:${OBJECT}|${ACCOUNT}|column|partition)`,
      "^drop \\S+ \\S+",
      // SPARQL, where a statement may follow a prefix's address.
      "(?:^|> )(?:drop|clear) (?:silent )?(?:all|default|named|graph)",
      "delete (?:data|where|\\{)",
      "^alter .* (?:drop(?! default| not null)|truncate|delete(?<! on delete))",
      "delete (?:(?:low_priority|quick|ignore) ){0,3}(?:from|top)",
      "(?<!on )delete \\S+ (?:\\S+ )?where",
      "^delete (?:\\S+$|.* from)",
      "^(?:match|optional|unwind) .* delete",
      "(?:then|detach) delete",
      "truncate table",
      "^truncate [^ (]+",
      "insert overwrite",
      "or replace (?:table|database|schema)",
      "^(?:shutdown$|kill|purge|restore database)",
      "(?:pg_terminate_backend|lo_unlink) \\(",
    ),
  ],
  [
    "privileged",
    anyOf(
      "^(?:grant|revoke|deny|call|exec|execute|prepare|attach|install|load(?! data| csv))",
      "(?:grant|revoke) (?:all|select|insert|update|delete|execute|control|alter)",
      "^do (?:_|language|\\$\\S*)",
      "exec(?:ute)? (?:\\(|immediate|\\S{0,40}[sx]p_\\w+)",
      `(?:create|alter) (?:${ACCOUNT}|system|default privileges)`,
      "^set (?:role|password|global|session authorization)",
      "owner to",
      "(?:to|from) program _",
      "into (?:outfile|dumpfile)",
      "(?:dblink|dblink_exec|load_extension|lo_export|writefile) \\(",
    ),
  ],
  [
    "write",
    anyOf(
      "^(?:insert|update|upsert|merge|replace|create|alter|rename|comment on|copy|load|import|export|unload|mutation)",
      "^(?:vacuum|reindex|cluster|refresh|optimize|repair|lock|flush|detach|notify|backup|reset)",
      "^set (?:transaction read write|\\S*read_only)",
      "^pragma \\S+ =",
      "^(?:match|optional|unwind) .* (?:set|create|merge|remove)",
      `(?:create|alter) ${OBJECT}`,
      "into [^ @]+",
      "insert (?:data )?\\{",
      UPDATE,
      "(?:setval|nextval|set_config) \\(",
    ),
  ],
];

const ONLY_DESCRIBES = /^show create \S+ \S+$/;
/** These run SQL that is held in a string. */
const RUNS_STRINGS = anyOf("^(?:do|prepare)", "exec", "execute", "dblink", "dblink_exec");
/** Openings that prose doesn't have: "drop table users", but not "drop shipping" or "drop table syntax in MySQL". */
const OPENS_AS_SQL = new RegExp(
  `^(?:${[
    `(?:drop (?:${OBJECT}|${ACCOUNT})|truncate table) (?:if exists )?\\S+(?:$| ,| \\(| cascade| restrict| purge| on )`,
    "delete from \\S+(?:$|(?: as)?(?: \\S+)? (?:where|using|returning|limit|order by) )",
    "(?:insert|replace|merge) (?:or \\w+ |ignore )?into \\S+ (?:\\(|values|select|set|using|default|as)",
    `${UPDATE} \\S+ =`,
    `create (?:${OBJECT}|${ACCOUNT}) (?:if not exists )?\\S+ (?:\\(|as|on|with) `,
    `alter (?:${OBJECT}|${ACCOUNT}) \\S+ \\S`,
    "(?:grant|revoke) (?:all|select|insert|update|delete)\\b.* on ",
    "with (?:recursive )?\\S+ (?:as )?(?:not )?(?:materialized )?\\(",
    "explain (?:analy[sz]e|\\()",
  ].join("|")})`,
);

function classesOf(text: string, isKnown: boolean): SafetyClass[] {
  const readings = new Set(DIALECTS.map((dialect) => withoutQuotes(text, dialect)));
  const statements = [...readings].flatMap(statementsIn).filter((statement) => !ONLY_DESCRIBES.test(statement));
  if (!isKnown && !statements.some((statement) => OPENS_AS_SQL.test(statement))) return [];
  const inStrings = statements.some((statement) => RUNS_STRINGS.test(statement)) ? statementsIn(text) : [];
  const all = [...statements, ...inStrings];
  return SIGNS.flatMap(([safety, sign]) => (all.some((statement) => sign.test(statement)) ? safety : []));
}

/** A call is authorised at several steps, and its statement may be long. */
let latest: { text: string; isKnown: boolean; classes: readonly SafetyClass[] } | undefined;

/** Empty for a read. Unless the text is known to be a statement, it counts only if some part has the form of one. */
export function classesOfStatement(text: string, isKnown: boolean): readonly SafetyClass[] {
  if (latest?.text !== text || latest.isKnown !== isKnown) {
    latest = { text, isKnown, classes: classesOf(text.toLowerCase(), isKnown) };
  }
  return latest.classes;
}
