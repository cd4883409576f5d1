/** What a call asks of the instance that serves it. */
export interface RoutingConstraints {
  /** A semver range, such as `^2.1`. */
  version?: string;
  /** Who is calling, such as `cursor@1.4.0`, for `compatible_clients`. */
  client?: string;
  /** Preferred, and never required. */
  region?: string;
}

/** A tenant that has a deployment of its own uses that alone, and every other uses those that name no tenant. */
export function servingTenant<T extends { tenant?: string }>(all: readonly T[], tenant: string | undefined): T[] {
  const own = all.filter((one) => one.tenant === tenant);
  return own.length > 0 ? own : all.filter((one) => one.tenant === undefined);
}
