/** The OpenAPI document as one page, which has no script and loads nothing. */
import { createHash } from "node:crypto";
import { type ApiDocument, type Content, listRoutes, type Route } from "./document.js";
import { field, fields } from "./fields.js";
import { Html, html, prose } from "./html.js";
import { STYLE } from "./style.js";

export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const PARAMETER_PLACES = { path: "Path", query: "Query", header: "Headers" };

const badge = (method: string) => html`<span class="method ${method}">${method}</span>`;

function body(heading: string, content: Content = {}): Html {
  const [first] = Object.values(content);
  return html`<h4>${prose(heading)} <span class="note">${Object.keys(content).join(", ")}</span></h4>
    ${fields(first?.schema ?? {})}`;
}

function parameterLists({ parameters = [] }: Route): (Html | false)[] {
  return Object.entries(PARAMETER_PLACES).map(([place, heading]) => {
    const items = parameters
      .filter((parameter) => parameter.in === place)
      .map(({ name, schema, description, required }) => field(name, { ...schema, description }, required));
    return items.length > 0 && html`<h4>${heading}</h4><ul class="fields">${items}</ul>`;
  });
}

function section(route: Route): Html {
  const { operationId, method, path, summary, description, security, requestBody, responses } = route;
  const replies = Object.entries(responses).filter(([status]) => status !== "default");
  return html`<section id="${operationId}">
    <h3><a href="#${operationId}">${prose(summary)}</a></h3>
    <p class="route">${badge(method)} <code>${path}</code>
      ${security?.length === 0 && html`<span class="note">Needs no token</span>`}</p>
    ${description && html`<p>${prose(description)}</p>`}
    ${parameterLists(route)}
    ${requestBody && body(requestBody.required ? "Body" : "Optional body", requestBody.content)}
    ${replies.map(([status, reply]) => body(`${status} ${reply.description}`, reply.content))}
  </section>`;
}

export function referencePage(document: ApiDocument): string {
  const { info, components } = document;
  const routes = listRoutes(document);
  const groups = [...new Set(routes.map(({ tags }) => tags?.[0]))].map((tag) => ({
    tag: tag === "mcp" ? "MCP" : tag,
    members: routes.filter(({ tags }) => tags?.[0] === tag),
  }));
  const link = ({ operationId, method, summary }: Route) =>
    html`<li><a href="#${operationId}">${badge(method)}<span>${prose(summary)}</span></a></li>`;
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${info.title} API</title>
  <style>${new Html(STYLE)}</style>
</head>
<body>
  <nav aria-label="Routes">${groups.map(({ tag, members }) => html`<p>${tag}</p><ul>${members.map(link)}</ul>`)}</nav>
  <main>
    <h1>${info.title} API <small>${info.version}</small></h1>
    <p>${prose(info.description)}</p>
    <p>Any route may answer with <a href="#errors">an error</a>.
      This page shows <a href="/openapi.json">openapi.json</a>.</p>
    ${groups.map(({ tag, members }) => html`<h2>${tag}</h2>${members.map(section)}`)}
    <h2 id="errors">Errors</h2>
    <p>${components.responses.Problem.description}, sent as <code>application/problem+json</code>.</p>
    ${fields(components.schemas.Problem)}
  </main>
</body>
</html>`.markup;
}
