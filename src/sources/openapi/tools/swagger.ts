/** Restates the parts of an OpenAPI 2 description as OpenAPI 3 has them. */
import { asArray, asObject, type JsonObject } from "../../../lib/json/values.js";
import { type Description, trimmedText } from "../read/description.js";

const STYLES = new Map<unknown, string>([
  ["ssv", "spaceDelimited"],
  ["tsv", "tabDelimited"],
  ["pipes", "pipeDelimited"],
]);
const MULTIPART = "multipart/form-data";

const collectionStyle = ({ collectionFormat }: JsonObject) => ({
  style: STYLES.get(collectionFormat),
  explode: collectionFormat === "multi",
});

function toContent(types: unknown, schema: unknown): JsonObject {
  const stated = asArray(types).map(String);
  return Object.fromEntries((stated.length > 0 ? stated : ["application/json"]).map((type) => [type, { schema }]));
}

function toFormBody(fields: JsonObject[], consumes: unknown): JsonObject {
  const multipart = fields.some(({ type }) => type === "file") || String(asArray(consumes)[0]).startsWith(MULTIPART);
  const required = fields.filter((field) => field.required === true).map(({ name }) => name);
  const schema = { type: "object", required, properties: Object.fromEntries(fields.map((one) => [one.name, one])) };
  const encoding = Object.fromEntries(fields.map((field) => [field.name, collectionStyle(field)]));
  return {
    required: required.length > 0,
    content: { [multipart ? MULTIPART : "application/x-www-form-urlencoded"]: { schema, encoding } },
  };
}

export function swaggerServer({ root, address }: Description, schemes = root.schemes): JsonObject {
  const [host, basePath = ""] = [trimmedText(root.host), trimmedText(root.basePath)];
  const path = basePath.replace(/^\/?/, "/");
  if (!host) return { url: path };
  const offered = asArray(schemes);
  const plain = offered.length > 0 ? !offered.includes("https") : address.startsWith("http:");
  return { url: `${plain ? "http" : "https"}://${host}${path}` };
}

export function fromSwagger(description: Description, operation: JsonObject & { parameters: JsonObject[] }) {
  const { root } = description;
  const { parameters, consumes = root.consumes, produces = root.produces } = operation;
  const body = parameters.find((parameter) => parameter.in === "body");
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  const responses = Object.entries(asObject(operation.responses)).map(([status, written]) => {
    const { schema } = status.startsWith("2") ? description.peek(written) : { schema: undefined };
    return [status, { content: schema || produces ? toContent(produces, schema) : undefined }];
  });
  return {
    ...operation,
    servers: [swaggerServer(description, operation.schemes)],
    parameters: parameters
      .filter((parameter) => parameter !== body && !fields.includes(parameter))
      .map((parameter): JsonObject => ({ schema: parameter, ...parameter, ...collectionStyle(parameter) })),
    requestBody: body
      ? { ...body, content: toContent(consumes, body.schema) }
      : fields.length > 0
        ? toFormBody(fields, consumes)
        : undefined,
    responses: Object.fromEntries(responses),
  };
}
