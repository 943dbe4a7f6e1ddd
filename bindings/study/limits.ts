/** Bounds and groups speak of the whole universe, and each portfolio takes its own part of them. */
import { CrossfolioError, describe } from "../data/errors.ts";
import type { Bound, LimitOptions } from "../portfolios/types.ts";
import type { AnySpec } from "../strategies/types.ts";
import type { Market } from "./universe.ts";

type ByName = Readonly<Record<string, number>>;

function mapLimits(
  spec: AnySpec,
  mapBound: (bound: Exclude<Bound, number>) => Bound,
  mapMembers: (members: readonly (string | number)[]) => (string | number)[],
): AnySpec {
  const { bounds, groups } = spec;
  const side = (bound: Bound): Bound =>
    typeof bound === "object" && bound !== null ? mapBound(bound) : bound;
  const mapped = { ...spec };
  // What is malformed passes through as it is, for the optimizer's own checks to refuse.
  if (Array.isArray(bounds)) mapped.bounds = bounds.map(side) as unknown as LimitOptions["bounds"];
  if (Array.isArray(groups)) {
    mapped.groups = groups.map((group) =>
      Array.isArray(group?.assets) ? { ...group, assets: mapMembers(group.assets) } : group,
    );
  }
  return mapped;
}

/** Puts names in place of column numbers, and refuses what is no asset of the market. */
export function nameLimits(spec: AnySpec, { names, leftOut }: Market): AnySpec {
  const known = new Set([...names, ...leftOut]);
  const nameOf = (asset: string | number, option: string): string => {
    const name = typeof asset === "number" ? names[asset] : asset;
    if (known.has(name)) return name;
    const fault = `the ${option} of ${spec.name ?? spec.kind} name ${describe(asset)}, which is not an asset of the data`;
    throw new CrossfolioError("unknown-asset", `${fault}: correct or remove it`);
  };
  const nameBound = (bound: Exclude<Bound, number>): ByName => {
    if (!Array.isArray(bound) && !ArrayBuffer.isView(bound)) {
      // A Map has no entries of the plain kind, and its limits would be dropped in silence.
      const entries = bound instanceof Map ? [...bound] : Object.entries(bound);
      return Object.fromEntries(entries.map(([asset, value]) => [nameOf(asset, "bounds"), value]));
    }
    const values = Array.from(bound as ArrayLike<number>);
    if (values.length === names.length)
      return Object.fromEntries(values.map((value, i) => [names[i], value]));
    const wanted = `one number for each of the ${names.length} assets of the data`;
    throw new CrossfolioError("shape", `bounds must hold ${wanted}, got ${values.length}`);
  };
  return mapLimits(spec, nameBound, (members) => members.map((member) => nameOf(member, "groups")));
}

/** Keeps, of limits by name, what concerns `assets`. */
export function cutLimits(spec: AnySpec, assets: readonly string[]): AnySpec {
  const held = new Set<string | number>(assets);
  return mapLimits(
    spec,
    (bound) => Object.fromEntries(Object.entries(bound).filter(([asset]) => held.has(asset))),
    (members) => members.filter((member) => held.has(member)),
  );
}

/** Whether some portfolios of a size may meet the limits and others not. */
export const limitsDependOnAssets = ({ bounds, groups }: AnySpec): boolean =>
  groups !== undefined || (Array.isArray(bounds) && bounds.some((bound) => typeof bound !== "number"));
