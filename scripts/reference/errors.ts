/** The page of error codes, from the table in src/lib/errors.ts. */
import { ERRORS, HTTP_ERRORS } from "../../src/lib/errors.js";
import { code, table } from "./markdown.js";

const codeTable = (errors: Record<string, [number, string]>) =>
  table(
    ["Code", "HTTP status", "Cause"],
    Object.entries(errors).map(([name, [status, cause]]) => [code(name), String(status), cause]),
  );

export default () => `# Error codes

Every error has a \`code\`, which is the same over MCP, REST, the command line and the library. Branch on it, and not on the
message. An error may also have a \`hint\`, which gives the next step, and \`details\`, which holds facts for programs.

${codeTable(ERRORS)}

The HTTP server has three more, for a request that never reaches the gateway:

${codeTable(HTTP_ERRORS)}
`;
