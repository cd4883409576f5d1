/**
 * What looks like a secret: by its name, its place or its shape. Each pattern starts at a literal or at the start of a
 * word, and whatever it may backtrack over is bounded, so time grows in step with the text.
 */

/** Where a secret starts and ends in a text. */
export type Span = [start: number, end: number];

const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|")})`;
const lastWord = (words: string) => new RegExp(`(?:^|_)${oneOf(words)}$`);
const snakeCase = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z\d]+/g, "_")
    .toLowerCase();

const PASSWORD_NAME = /pass(?:_?w(?:or)?d|_?phrase|code)|(?:^|_)(?:pwd|pw)(?:_|$)|._pass$/;
const SECRET_NAME = new RegExp(
  `token(?!s|iz)|secret(?!s|ar)|credential|authorization|cookie|card_?number|(?:^|_)${oneOf("pat jwt dsn otp cvv ssn")}(?:_|$)|${oneOf(
    "api access private signing encryption master account license subscription service admin client app auth session",
  )}_?key`,
);
/** These words also have everyday meanings. */
const AMBIGUOUS_NAME = /(?:^|_)(?:key|pass|pin|auth|sig|signature|bearer)(?:_|$)|(?:^|_)(?:session|sid)$/;
const SETTING_NAME = lastWord(`
  accept agent algorithm branch bucket count database db debug dir directory domain enabled encoding endpoint env
  expiry file format header host id ids issuer lang language length level limit locale method mode model namespace
  options opts org path policy port prefix profile project provider region repo required schema scopes? size sock
  source timeout tools toolsets ttl type tz uri url version (?:user|host)?name user (?:time)?zone at in`);
const PUBLIC_NAME = new RegExp(
  `${oneOf("project space issue sort partition primary foreign public publishable cache object idempotency")}_?key$|(?:page|next|continuation|progress)_?token$`,
);

/** What a variable, header, flag or key is, going by its name. */
export function kindOfName(name: string): "password" | "secret" | "ambiguous" | "setting" | undefined {
  const words = snakeCase(name);
  if (/sess(?:ion)?_?id$/.test(words)) return "ambiguous";
  if (SETTING_NAME.test(words) || PUBLIC_NAME.test(words)) return "setting";
  if (PASSWORD_NAME.test(words)) return "password";
  if (SECRET_NAME.test(words)) return "secret";
  return AMBIGUOUS_NAME.test(words) ? "ambiguous" : undefined;
}

export const isSecretName = (name: string) => (kindOfName(name) ?? "setting") !== "setting";

const WORD = /^(?:[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,6}\d{0,3}|[A-Z]{1,20}\d{0,3}|\d{1,6}|\w{0,3})$/;
const BASE64 = /^[A-Za-z\d+/]{22,}={0,2}$/;

/** Words and small numbers, such as `production`, `us-east-1` or `PROJ-12`. */
export const isWords = (text: string) => text.split(/[\s,./:_-]/).every((word) => WORD.test(word));

/** Mixed case with digits, and unlike a long identifier, few of its letters in syllables. */
function isRandom(text: string): boolean {
  const isMixed = /\d/.test(text) && /[a-z]/.test(text) && /[A-Z]/.test(text) && /[A-Za-z\d]{16}/.test(text);
  return isMixed && text.replace(/[a-z]{4,}/g, "").length > 0.55 * text.length;
}

/** One key in 64 that is in base64 starts with a slash. */
export const isPath = (text: string) =>
  /^(?:~|\.{1,2}|[A-Za-z]:)?[\\/]/.test(text) && !(BASE64.test(text) && isRandom(text));

const VENDOR_PREFIX = oneOf(`
  gh[pousr] github_pat gl(?:pat|dt|rt|ptt|sa|c) xox[a-z] xapp tcy gsk pplx r8 ntn lin_api figd whsec shp(?:at|ca|pa|ss)
  do[opr]_v1 sbp sb_secret sntry[su] dckr_pat tskey PMAK NRAK sq0[a-z]{3} [sr]k_(?:live|test) sk-(?:ant|proj|or)`);
/** These also start the names of packages and tools. */
const COMMON_PREFIX = oneOf("[spr]k npm pypi hf xai secret ops key vc[pakir]");
const WEBHOOK = oneOf(String.raw`
  hooks\.slack\.com/[a-z]{1,20}/ discord(?:app)?\.com/api/(?:v\d{1,2}/)?webhooks/ \.office\.com/webhook(?:b2)?/
  hooks\.zapier\.com/hooks/ hook\.(?:\w{1,10}\.)?(?:make|integromat)\.com/ maker\.ifttt\.com/ api\.telegram\.org/bot`);
const QUOTED_OR_BARE = String.raw`"[^"\n]{1,256}|'[^'\n]{1,256}|[^\s"']{1,256}`;

/** The secret is a pattern's group, or else all that it matches. A test, where there is one, must pass too. */
const SHAPES: [pattern: RegExp, test?: (found: string) => boolean][] = [
  [/-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z\d ]{1,50}-----|$)/dg],
  [/(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]+|\.(?=\.[\w-])){0,4}/dg],
  [new RegExp(String.raw`\b${VENDOR_PREFIX}[-_][\w-]{16,}`, "dg")],
  [new RegExp(String.raw`\b${COMMON_PREFIX}[-_][\w-]{16,}`, "dg"), (found) => !isWords(found)],
  [/\b(?:A[KS]IA[A-Z\d]{16}\b|AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|dapi[a-f\d]{32}|SK[a-f\d]{32}\b|ATATT[\w=-]{20,})/dg],
  [/\b(?:(?:ya29|hv[sbr]|SG|dp\.(?:st|pt|sa))\.[\w.-]{20,}|AGE-SECRET-KEY-\w+|\d{8,10}:AA[\w-]{30,})/dg],
  [/\bBearer +(?![A-Za-z][a-z]*[.,]?(?:\s|$))([\w.~+/=-]{8,})/dg],
  [/\b(?:bearer|Basic) +([\w.~+/-]{8,}={0,2})(?![\w=])/dg, (found) => !isWords(found)],
  [new RegExp(String.raw`${WEBHOOK}([\w/@%:-]{8,})`, "dg")],
  [/\/(?:web)?hooks?\/([\w-]{20,})/dg, (found) => !isWords(found)],
  // A URL's password, which may hold an unescaped `@` or `/`; then a token in place of its user.
  [/:\/\/[^\s/:]{0,100}:([^\s/"]{1,512}(?=@)|(?!\d+\b)[^\s@"'\]]{1,256}(?=@))/dg],
  [/:\/\/([\w.~%-]{16,512})(?::[\w-]{0,20})?@/dg, (found) => !isWords(found)],
  // The connection strings of Go's MySQL driver and of Oracle.
  [/(?<![\w-])[\w-]{1,64}:([^\s:]{1,128})@(?:tcp|unix)\(/dg],
  [/:(?:thin|oci):\w{1,64}\/([^\s@]{1,128})@/dg],
  // Passwords on a command line. Two numbers after `-u` are a container's user and group.
  [
    /(?<!\S)(?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])(?:(?:"[^\s:"]{0,100}:([^"\n]{1,256}))|'[^\s:']{0,100}:([^'\n]{1,256})|(?!\d+:\d+\b)[\w.@+\\-]{0,100}:(?!\/\/)([^\s"']{1,256}))/dg,
  ],
  [/(?<!\S)-[a-zA-Z]{0,5}u ?["']?([\w-]{16,256}):/dg, (found) => !isWords(found)],
  [
    new RegExp(
      String.raw`\b(?:(?:mysql|mariadb)\w{0,10} [^\n]{0,200}?(?<= )-p|(?:sshpass|login) [^\n]{0,200}?(?<= )-p ?|redis-cli [^\n]{0,200}?(?<= )-a |curl [^\n]{0,200}?(?<= )-b )(${QUOTED_OR_BARE})`,
      "dg",
    ),
  ],
  [/\bIDENTIFIED (?:WITH \w{1,40} )?BY ["']([^"'\n]{1,256})/dgi],
];

const NAME = /(?<![\w.-])[\w.-]{2,100}(?=[\s:=>("'\\\]])/g;
const QUOTE = String.raw`\\{0,7}["']`;
/** What may stand between a name and its value. Its group is there when that is only a space, or "is". */
const SEPARATOR = new RegExp(
  oneOf(String.raw`
    (?:${QUOTE})?,?\s{1,40}(?:${QUOTE})?value(?:${QUOTE})?\x20?[=:]\x20?
    (?:${QUOTE})?,(?:${QUOTE})value(?:${QUOTE}):
    :\x20?[A-Za-z]{1,10}\x20=\x20
    :\x20[|>]-?\r?\n\x20{1,40}
    (?:${QUOTE})?\]?[\x20\t]{0,40}(?:=>|:=|={1,3}|:(?!:|//))(?:\s{0,40}(?=${QUOTE})|[\x20\t]{0,40})
    (?<=<[\w:.-]{1,100})>(?=[^<\n]{1,500}</)
    (?<=(?:\(["']|["']--)[\w.-]{1,100})["'],\x20?(?=["'])
    \((?=["'])
    (\x20(?:is:?\x20|was\x20)?)`),
  "y",
);
/** The group is the value, less its quotes. A bare one ends where the next pair of a list or a query starts. */
const VALUE = new RegExp(
  oneOf(String.raw`
    \[?[bfr]?(?:"""|''')([\s\S]*?)(?:"""|'''|$)
    \[?[bfr]?"((?:[^"\\\n]|\\.)*) \[?[bfr]?'((?:[^'\\\n]|\\.)*) \x60([^\x60\n]*) \[?\\{1,7}["'](.*?)(?:\\+["']|\n|$)
    ((?:(?![&;,][\w.\x20-]{1,40}=|</|,["']|\\[n"]|["'](?!\w))\S)+)`),
  "dy",
);
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey|Key|Negotiate|NTLM|SSWS) +/iy;
const PARAMETERS = /(?:Digest|OAuth|AWS4-[\w-]+) [^\n]+/y;
const COOKIES = /[^\s;="']{1,100}=(?:"[^\s";]*"|[^\s;"']*)(?:; ?[^\s;="']{1,100}=(?:"[^\s";]*"|[^\s;"']*))*/y;
/** A longer value is taken for a secret, so that the names within it are not each read to its end. */
const LONGEST_JUDGED = 200;
const REST_OF_LINE = /[^\r\n]+/y;
const REFERENCE = /^(?:(?:Bearer |Basic )?\$\$?(?:\{[\w:.-]+\}|[A-Z][A-Z_]+)|<[\w -]+>|\*+|\[redacted\]?)$/;
/** What follows "token:" or "password:" in a message, a schema or a sentence. */
const NO_VALUE = new RegExp(
  `^(?:[^\\p{L}\\p{N}]{0,3}|${oneOf(`
    true false null nil none undefined string str number required optional missing invalid expired empty unset set ok
    yes no not the a an it is has was must too can cannot could failed error unknown incorrect wrong denied revoked`)})$`,
  "iu",
);

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const spanOf = ({ indices, index, 0: whole }: RegExpExecArray): Span =>
  indices?.slice(1).find(Boolean) ?? [index, index + whole.length];

/** The value of the name that spans `start` to `end`, if the two together make it a secret. */
function assignedSecret(text: string, start: number, end: number): Span | undefined {
  const name = text.slice(start, end);
  const inQuery = /[?&#]/.test(text[start - 1] ?? "") && text[end] === "=";
  const kind = inQuery && name === "code" ? "ambiguous" : kindOfName(name);
  const separator = kind && kind !== "setting" && matchAt(SEPARATOR, text, end);
  if (!separator) return undefined;
  const isProse = separator[1] !== undefined && !name.startsWith("-");
  let at = end + separator[0].length;
  const list = !isProse && matchAt(/cookie/i.test(name) ? COOKIES : PARAMETERS, text, at);
  if (list) return spanOf(list);
  at += matchAt(SCHEME, text, at)?.[0].length ?? 0;
  const match = matchAt(VALUE, text, at);
  if (!match) return undefined;

  const [opening, to] = spanOf(match);
  const isBare = opening === at;
  const from = Math.min(to, opening + (matchAt(SCHEME, text, opening)?.[0].length ?? 0));
  const value = isBare ? text.slice(from, to).replace(/[.,;:)}\]]{1,4}$/, "") : text.slice(from, to);
  const span: Span = [from, from + value.length];
  if (value.length > LONGEST_JUDGED) return span;
  if (value === "" || REFERENCE.test(text.slice(from, to)) || REFERENCE.test(value)) return undefined;
  if (isBare && (NO_VALUE.test(value) || /^(?:--|[{[]["'{]|[{[]$)/.test(value))) return undefined;
  if (isPath(value) && (kind !== "password" || /^(?:OLD)?PWD$/.test(name))) return undefined;
  const isOpaque = value.length >= 8 && /\d/.test(value) && !isWords(value);
  if (isProse && kind === "password") return !isBare || /^(?=.*[\d!@#$%^&*]).{6}/.test(value) ? span : undefined;
  // `token:NAME:ID` is a principal, and `secret:NAME` and `token:read` are a reference and a scope.
  const isLabel = separator[0] === ":" && isBare && /^(?:token|secret)$/.test(name);
  if (isProse || isLabel) return isOpaque && value.length >= 12 && /^[\w.~+/=-]+$/.test(value) ? span : undefined;
  if (kind === "ambiguous")
    return isOpaque || inQuery || (/^(?:pin|pass)$/i.test(name) && /^\d{4}/.test(value)) ? span : undefined;
  // On a line of its own, as in YAML or an INI file, a password may be several words.
  const isPhrase = kind === "password" && isBare && /^[a-z]+$/i.test(value) && separator[0].endsWith(" ");
  const phrase = isPhrase && /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - 40), start));
  return phrase ? spanOf(matchAt(REST_OF_LINE, text, at) ?? match) : span;
}

/** The secrets that a name, a place or a vendor's prefix marks. They may overlap. */
export function markedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (const [pattern, test] of SHAPES) {
    for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) {
      const span = spanOf(match);
      const found = text.slice(...span);
      if (!REFERENCE.test(found) && (!test || test(found))) spans.push(span);
    }
  }
  for (let name = matchAt(NAME, text, 0); name; name = NAME.exec(text)) {
    const span = assignedSecret(text, name.index, NAME.lastIndex);
    if (!span) continue;
    spans.push(span);
    NAME.lastIndex = span[1];
  }
  return spans;
}

/** The second form is that of an AWS secret key, which may hold slashes. */
const LONG_WORD = /(?<![\w+/-])[A-Za-z\d+/]{40}(?![\w+/-])|[\w+-]{32,}/g;

/** Long words that nothing marks, but that look random. A UUID or a hash has one case, and so is not among them. */
export const randomWords = (text: string): Span[] =>
  [...text.matchAll(LONG_WORD)].filter(([word]) => isRandom(word)).map(spanOf);
