/** Loads one OpenAPI description, and calls its operations. */

import { type Credential, isHomeOrigin } from "../../access/credentials/credential.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import type { OpenApiEndpoint } from "../../config/endpoints.js";
import type { Caller } from "../../domain/caller.js";
import type { DriverCall } from "../../domain/invocation.js";
import type { Driver, DriverPing } from "../driver.js";
import { notSent } from "../failures.js";
import { callHttp, pingAddress } from "../rest/exchange.js";
import { accountAuth, type KeyPlace, withKeyPlace } from "../rest/key-place.js";
import { isUnchanged, loadDescription, Reader, type Versions } from "./read/load.js";
import { buildRequest } from "./request.js";
import { type Built, buildTools } from "./tools/build.js";

/** Only the built tools are kept in memory, not the parsed documents. */
export class OpenApiService implements Pick<Driver, "list" | "invoke"> {
  #loaded: { built: Built; versions: Versions } | undefined;
  /** The origin that the config vouches for. A downloaded description does not get to choose where a key goes. */
  readonly #home: string | undefined;
  readonly #endpoint: OpenApiEndpoint;
  readonly #keyring: Keyring;
  /** Whose credential fetches the description. */
  readonly #account: string | undefined;

  constructor(
    endpoint: OpenApiEndpoint,
    keyring: Keyring,

    account: string | undefined,
  ) {
    this.#endpoint = endpoint;
    this.#keyring = keyring;
    this.#account = account;
    const { url, spec } = endpoint;
    this.#home = url ?? (typeof spec === "string" && spec.startsWith("http") ? spec : undefined);
  }

  async list(signal: AbortSignal) {
    const { tools, warnings, base } = await this.#load(signal);
    const withheld = base && this.#whyCredentialsAreWithheld(base);
    return { tools, warnings: withheld ? [...warnings, withheld] : warnings };
  }

  async invoke({ caller, tool, args, signal, meta }: DriverCall) {
    const built = this.#loaded?.built ?? (await this.#load(signal));
    const plan = built.plans.get(tool.name);
    if (!plan)
      throw notSent("tool_unavailable", `${tool.id} is no longer in its description.`, "Search for another tool.");
    if (!plan.base) {
      throw notSent("not_executable", `The description of ${tool.id} gives no address.`, 'Give its server a "url".');
    }
    const withheld = plan.base === built.base && this.#whyCredentialsAreWithheld(plan.base);
    if (withheld)
      throw notSent("not_executable", `${tool.id} can't be called. ${withheld}`, "Mend the server's entry.");
    const credential = plan.places ? this.#placedCredential(caller, plan.places) : undefined;
    const access = { keyring: this.#keyring, home: this.#home ?? built.base, credential };
    return callHttp(buildRequest(plan, plan.base, args), access, { signal, meta });
  }

  async ping({ caller, signal }: DriverPing) {
    const { base, plans } = this.#loaded?.built ?? (await this.#load(signal));
    if (!base) return { reached: false };
    const places = [...plans.values()].find((plan) => plan.places)?.places ?? undefined;
    const isAuthenticated = places !== undefined && this.#keyring.sharing === "shared";
    const credential = isAuthenticated ? this.#placedCredential(caller, places) : undefined;
    return pingAddress(
      new URL(base),
      { keyring: this.#keyring, home: this.#home ?? base, credential },
      signal,
      isAuthenticated,
    );
  }

  async #load(signal: AbortSignal): Promise<Built> {
    const keyring = this.#keyring;
    const home = this.#home;
    const endpoint = this.#endpoint;
    const loaded = this.#loaded;
    const account = this.#account;
    const reader = new Reader({ keyring, home, credential: account ? keyring.forAccount(account) : undefined }, signal);
    if (loaded && (await isUnchanged(loaded.versions, reader))) return loaded.built;
    const fresh = await loadDescription(endpoint.spec, reader, (description) => buildTools(description, endpoint));
    // Documents that were cut off would pass for unreadable ones.
    signal.throwIfAborted();
    this.#loaded = fresh;
    return fresh.built;
  }

  #whyCredentialsAreWithheld(base: string): string | undefined {
    const { auth, headers } = this.#endpoint;
    if (!this.#home || isHomeOrigin(new URL(this.#home), new URL(base))) return undefined;
    if (!auth && Object.keys(headers).length === 0) return undefined;
    return `Its description names a server at another origin. To send its credentials there, set "url" to ${base}`;
  }

  /**
   * The caller's credential, placed where the description says, unless the config names a header or query parameter.
   */
  #placedCredential(caller: Caller, places: KeyPlace[]): Credential | undefined {
    const credential = this.#keyring.forCaller(caller);
    const auth = credential && accountAuth(this.#keyring.target, credential);
    if (!credential || (auth?.type === "api_key" && (auth.header || auth.query))) return credential;
    // OpenAPI 2 has no bearer scheme, and describes one as a key in this header.
    const takesBearer = (place: KeyPlace) => place.in === "bearer" || /^authorization$/i.test(place.name);
    if (auth?.type === "bearer" && places.some(takesBearer)) return credential;
    const place = places.find((one) => one.in !== "bearer") ?? places[0];
    return place ? withKeyPlace(credential, auth, place) : credential;
  }
}
