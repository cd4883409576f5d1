/**
 * Each search is logged, counted and learned from, so one runs only when it is submitted. The last is kept here and
 * not in the address, where Back or a reload would repeat it.
 */
import type { Discovery } from "../../../src/operations/schemas.js";
import { type ApiError, api, asApiError } from "../../lib/api.js";
import { token } from "../../lib/session.js";
import { signal } from "../../lib/signal.js";

export interface Asked {
  steps: string[];
  context: string;
  domain: string;
  safety: string;
  tag: string;
  limit: string;
}

interface Search {
  /** Whose it is: the next to sign in may not see the same tools. */
  bearer?: string;
  asked?: Asked;
  found?: Discovery;
  error?: ApiError;
  busy?: boolean;
}

const latest = signal<Search>({});
const own = (search: Search): Search => (search.bearer === token.get() ? search : {});
export const useSearch = () => own(latest.use());

export async function search(asked: Asked): Promise<void> {
  const { steps, context, domain, safety, tag, limit } = asked;
  const started = { bearer: token.get(), asked, found: own(latest.get()).found, busy: true };
  latest.set(started);
  const body = {
    query: steps.flatMap((step) => step.trim() || []).join("; "),
    context: context || undefined,
    domain: domain || undefined,
    safety: safety || undefined,
    tags: tag ? [tag] : undefined,
    limit: Number(limit),
    explain: true,
  };
  const answer = await api<Discovery>("tools/discover", { body }).then(
    (found) => ({ found }),
    (error) => ({ error: asApiError(error) }),
  );
  if (latest.get() === started) latest.set({ bearer: started.bearer, asked, ...answer });
}
