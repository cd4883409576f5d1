import type { JsonObject } from "../../../lib/json/values.js";
import type { HttpRequest } from "../../rest/exchange.js";
import { badArgument, encode, fillPath, urlUnder } from "../../rest/url-parts.js";
import type { Location, Parameter, Plan } from "../plan.js";
import { payloadOf } from "./body.js";
import { keepingReserved, pairsOf, textFor, verbatim } from "./styles.js";

const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;

export function requestFor(plan: Plan, base: string, args: JsonObject): HttpRequest {
  const left = new Map(Object.entries(args).filter(([, value]) => value !== undefined));
  const given = plan.parameters.flatMap((parameter): [Parameter, unknown][] => {
    const value = left.get(parameter.argument) ?? undefined;
    left.delete(parameter.argument);
    return value === undefined ? [] : [[parameter, value]];
  });
  const within = (location: Location) => given.filter(([parameter]) => parameter.in === location);
  const pairsWithin = (location: Location) =>
    within(location)
      .flatMap(([one, value]) => pairsOf(one, value, one.allowReserved ? keepingReserved : encode))
      .map((pair) => pair.join("="));

  const steps = new Map(within("path").map(([one, value]) => [one.name, textFor(one, value, encode)]));
  const path = fillPath(plan.path, (name) => steps.get(name));

  const headers = new Headers(plan.accept ? { accept: plan.accept } : {});
  for (const [parameter, value] of within("header")) {
    const text = textFor(parameter, value, verbatim);
    if (!HEADER_VALUE.test(text)) throw badArgument(parameter.argument, "holds a character that a header can't");
    headers.set(parameter.name, text);
  }
  const cookies = pairsWithin("cookie");
  if (cookies.length > 0) headers.set("cookie", cookies.join("; "));
  const payload = plan.body && payloadOf(plan.body, left);
  if (payload) headers.set("content-type", payload.type);
  return { method: plan.method, url: urlUnder(base, path, pairsWithin("query")), headers, body: payload?.content };
}
