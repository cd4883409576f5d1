import pg from "pg";
import { shownDatabaseUrl } from "../../config/database.js";
import { GatewayError, messageOf } from "../../lib/errors.js";

const ADDRESS =
  'Check that PostgreSQL is running and can be reached from here, and the host and port in "database_url".';
const PASSWORD = 'Give the right user and password in "database_url", percent-encoded, or the password in PGPASSWORD.';
const CERTIFICATE =
  "Add sslrootcert=FILE to \"database_url\", with the certificate of the authority that signed the server's, and use a host name that the server's covers.";

/** By SQLSTATE, or by Node's code. */
const HINTS: Record<string, string> = {
  "28P01": PASSWORD,
  "28000": 'Check the user in "database_url", and pg_hba.conf. If the server takes only TLS, remove sslmode=disable.',
  "3D000": 'Create it with createdb, or correct its name in "database_url".',
  "42501":
    'Have an administrator run "grant connect, create on database DATABASE to USER", or "create schema toolcaddy authorization USER". If the schema exists, connect as its owner.',
  "25006": 'Point "database_url" at the primary, not at a replica.',
  "53300": "Raise max_connections, or close other connections.",
  "57P03": "Try again when PostgreSQL has started.",
  ENOENT: 'Check the files and the socket that "database_url" names.',
};

/** The driver's own faults have no code. */
const HINTS_BY_WORDING: [RegExp, string][] = [
  [/password/i, PASSWORD],
  [/does not support SSL/, 'Turn on TLS in PostgreSQL, or put sslmode=disable in "database_url".'],
  [/certificate|sslrootcert/i, CERTIFICATE],
  [/user name/i, PASSWORD],
];

function causeOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  const message = messageOf(error).replace(/\.$/, "");
  if (/^SASL.*password/.test(message)) return "it asks for a password, and none was given";
  return /^timeout expired|connection timeout/.test(message) ? "it did not answer in time" : message;
}

export function openFailure(url: string, error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  const cause = causeOf(error);
  const byCode = error instanceof Error && "code" in error ? HINTS[String(error.code)] : undefined;
  const otherwise = error instanceof pg.DatabaseError ? "PostgreSQL's log may say more." : ADDRESS;
  return new GatewayError("store_unavailable", `The store at ${shownDatabaseUrl(url)} can't be opened: ${cause}.`, {
    hint: byCode ?? HINTS_BY_WORDING.find(([wording]) => wording.test(cause))?.[1] ?? otherwise,
    cause: error,
  });
}
