import { expect, test } from "vitest";
import { endpointCredentials, endpointSecrets } from "../../src/config/entry-secrets.js";
import { PrintedLines } from "../../src/features/servers/server-logs.js";
import { redact, redactExact } from "../../src/lib/redact.js";

// Secrets are made up, and put together at run time so that no scanner takes them for real ones.
const KEY = "q7Lm2Xv9Rt4B".repeat(2);
const HEX = "3f9a0c71d2e4".repeat(3);
const edge = (word) => `-----${word} RSA ${"PRIVATE"} KEY-----`;

/** `§` stands for the secret. */
test.each([
  ["aws_secret_access_key = § in the profile", `${KEY}/K7+x`],
  ["aws configure set aws_secret_access_key §", KEY],
  ['password = "§" was refused', "two words"],
  ["export DB_PASSWORD='§' && run", "it is; odd"],
  ["PGPASSWORD=§ psql -h db", "a;b&c,d"],
  ["db:\n  password: §\n  port: 5432", "correct horse battery"],
  ["password: |\n  §\nport: 1", "swordfish"],
  ['{"clientSecret":"§","id":7}', 'with \\" quote'],
  ['{"body":"{\\"api_key\\": \\"§\\"}"}', "plain"],
  ["{'token': '§'}", "plain"],
  ["'password' => '§',", "plain"],
  ['apiKey := "§"', "plain"],
  ['const password: string = "§";', "plain"],
  ['os.environ["API_TOKEN"] = "§"', "plain"],
  ["define('DB_PASSWORD', '§');", "plain"],
  ['setPassword("§")', "plain"],
  ["<password>§</password>", "plain"],
  ['<add key="ApiKey" value="§"/>', "plain"],
  ['[{"name":"DB_PASSWORD","value":"§"}]', "plain"],
  ["- name: API_TOKEN\n  value: §", "plain"],
  ["spring.datasource.password=§", "plain"],
  ["run --api-key § --verbose", "plain"],
  ['["--password", "§"]', "plain"],
  ["my password is §, I think", "hunter2"],
  ["CREATE USER ada WITH PASSWORD '§';", "plain"],
  ["CREATE USER ada IDENTIFIED BY '§';", "plain"],
  ["Authorization: Bearer §", "plain"],
  ["Authorization: §", 'Digest username="ada", response="6629fae4"'],
  ["curl -H 'X-Api-Key: §' https://example.com", "plain"],
  ["sent Basic § twice", "YWRhOnBsYWlu"],
  ["Cookie: §", "theme=dark; sid=plain"],
  ['curl -H "Cookie: §" https://example.com', "a=b; c=d"],
  ["Set-Cookie: §; HttpOnly", "id=plain; Path=/"],
  ["curl -b § https://example.com", "id=plain"],
  ["curl -u ada:§ https://example.com", "plain"],
  ['curl -s --user "ada@example.com:§" https://example.com', "two words"],
  ["mysql -u root -p§ shop", "plain"],
  ["sshpass -p § ssh host", "plain"],
  ["https://example.com/v1?key=§&page=2", "plain"],
  ["https://example.com/a?sv=2024&sig=§", "a%2Fb%3D"],
  ["https://example.com/back?code=§&state=1", "plain"],
  ["postgres://ada:§@db.example/app", "p@ss"],
  ["redis://:§@cache:6379", "pl/ain"],
  ["https://§@example.com/a.git", HEX],
  ["ada:§@tcp(db:3306)/shop", "plain"],
  ["Server=db;User Id=sa;Password=§;Initial Catalog=shop", "plain"],
  ["AccountName=a;AccountKey=§;EndpointSuffix=example.net", `${KEY}==`],
  [`https://hooks.${"slack"}.com/services/§ failed`, `T01/B02/${KEY}`],
  [`https://${"discord"}.com/api/webhooks/§`, `1234/${KEY}`],
  [`https://acme.webhook.${"office"}.com/webhookb2/§`, `${HEX}@1/IncomingWebhook/${HEX}`],
  ["https://chat.example.com/hooks/§", HEX],
  ["key:\n§\ndone", `${edge("BEGIN")}\n${KEY}\nab/c\n${edge("END")}`],
  ["got §.", `eyJ${KEY}.${KEY}.${KEY}`],
  ...["ghp_", "sk-ant-api03-", "sk_live_", "xoxb-12-", "glpat-", "npm_", "SG.", "tcy_"].map((prefix) => [
    "use § here",
    prefix + HEX,
  ]),
  ["id §", `AK${"IA"}${"Q7".repeat(8)}`],
  ["just §", `${KEY}/${KEY.slice(0, 15)}`],
])("%j loses its secret and nothing else", (form, secret) => {
  const shown = redact(form.replace("§", () => secret));
  expect(shown).toBe(form.replace("§", "[redacted]"));
  expect(redact(shown)).toBe(shown);
});

test.each([
  "reset my password and rotate the api key for the billing service",
  "Invalid token: expired. Unexpected token: }. A password is required. password: missing",
  'The secret "billing" could not be read; use ${secret:billing} or API_KEY=${API_KEY}',
  "max_tokens=4096 token_type: bearer next_page_token=abc author=ada keyboard=us primary_key=id",
  '{"key":"PROJ-123","code":-32000,"password":null,"required":["password","email"]}',
  "Basic authentication needs a Bearer token",
  "token:ci:3f9a0c71d2e4 lacks the scope token:read",
  "PWD=/srv/app GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/app.json docker run -u 1000:1000 -p 80:80",
  "ssh://git@example.com:22/a.git and http://localhost:8080/users?email=ada@example.com",
  "commit 3f9a0c71d2e43f9a0c71d2e43f9a0c71d2e41234 of 0b7e4c1a-52f3-4d6e-9a41-7c2f8e5d3b60",
  "aws__DescribeEc2InstancesByAvailabilityZone and key_management__list_rotation_policies",
])("%j is left alone", (text) => expect(redact(text)).toBe(text));

test("a short or plain secret is sought as a whole word, and a well-known default not at all", () => {
  const text = "tulip, tulips, \\ntulip and 4821 of 148210 in postgres";
  expect(redactExact({ tulip: text }, ["tulip", "4821", "postgres"])).toEqual({
    tulip: "[redacted], tulips, \\n[redacted] and [redacted] of 148210 in postgres",
  });
});

test("binary content loses a secret and stays base64, and a result with none is not copied", () => {
  const file = (text) => ({ contents: [{ uri: "file:///a", blob: Buffer.from(text).toString("base64") }] });
  expect(redactExact(file(`é=${KEY}\n`), [KEY])).toEqual(file("é=[redacted]\n"));
  const innocent = file("password=plain");
  expect(redactExact(innocent, [KEY])).toBe(innocent);
});

test("an entry's credentials are told from its settings", () => {
  const settings = {
    STAGE: "production",
    MAX_TOKENS: "4096",
    AUTH_MODE: "oauth2",
    TOKEN_URL: "https://id.example.com/token",
    GOOGLE_APPLICATION_CREDENTIALS: "/etc/keys/app.json",
    JIRA_PROJECT_KEY: "SHOP",
    SHEET_ID: KEY,
    GREETING: "Welcome to the corner shop",
    LOCAL_DB: "postgres://shop:shop@localhost/shop",
  };
  const env = {
    ...settings,
    DB_PASS: "tulip",
    ACME: HEX,
    DATABASE_URL: "postgres://ada:p%40ssage@db/app",
    EXTRA: JSON.stringify({ Authorization: "Bearer inner-one" }),
  };
  const endpoint = { kind: "stdio", command: "x", args: ["--token", "in-args", "--port", "8080"], env };
  expect(endpointCredentials(endpoint).sort()).toEqual(["in-args", "inner-one", "p%40ssage", "p@ssage", "tulip"]);
  const inLogs = endpointSecrets(endpoint, new Map([["STAGE", "production"]]));
  expect(inLogs).toContain(settings.GREETING);
  expect(inLogs).toContain(HEX);
  expect(inLogs).not.toContain("production");
});

test("a private key that a server prints line by line is not kept", () => {
  const printed = new PrintedLines([]);
  const lines = [edge("BEGIN"), "ab/c", edge("END"), "ready"].flatMap((line) => printed.push(`${line}\n`, 9));
  expect(lines).toEqual(["[redacted]", "[redacted]", "[redacted]", "ready"]);
});
