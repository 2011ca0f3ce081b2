// Land impact at any size, as docs/creators/levels-of-detail.md defines it.
import { type LandImpact, type Level, levels, lodsOf, type Manifest, perLevel, type Vector } from '../manifest.ts';
import { radiusOf, smallestApparentSize } from './levels.ts';

/** The range of each side of a prim, in metres. */
export const primSides = { least: 0.01, most: 64 } as const;

function clamped(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** The scale that `--size` gives: the longest side is `size`. */
export function scaleAt(extent: Vector, size: number): Vector {
  const side = (length: number): number =>
    clamped((length / Math.max(...extent)) * size, primSides.least, primSides.most);
  return [side(extent[0]), side(extent[1]), side(extent[2])];
}

/** The viewer's estimate of the triangles that a camera anywhere in a region would see, from compressed sizes. */
export function streamingCost(bytes: Record<Level, number>, scale: Vector): number {
  const [freeBytes, bytesPerTriangle, regionArea, farthest] = [384, 16, 102944, 512];
  const costPerTriangle = 15000 / 250000;
  if (bytes.lowest === 0) return 0;
  let [size, innerDisc, weighted, area] = [0, 0, 0, 0];
  for (const level of levels) {
    size = bytes[level] || size;
    const reach = level === 'lowest' ? farthest : Math.min(radiusOf(scale) / smallestApparentSize[level], farthest);
    const disc = Math.min(Math.PI * reach * reach, regionArea);
    const ring = Math.max(disc - innerDisc, 1);
    weighted += Math.max((size - freeBytes) / bytesPerTriangle, 1) * ring;
    area += ring;
    innerDisc = disc;
  }
  return (weighted / area) * costPerTriangle;
}

/** Narrow triangles are dear. `corners` has nine numbers to a triangle, in the unit box. */
function triangleWeight(corners: Float64Array, scale: Vector): number {
  const weightOfAMetreWideTriangle = 0.019;
  const along = (from: number, to: number, axis: 0 | 1 | 2): number =>
    ((corners[to + axis] ?? 0) - (corners[from + axis] ?? 0)) * scale[axis];
  const edge = (from: number, to: number): Vector => [along(from, to, 0), along(from, to, 1), along(from, to, 2)];
  const squared = (v: Vector): number => v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
  let weight = 0;
  for (let at = 0; at < corners.length; at += 9) {
    const [a, b, c] = [edge(at, at + 3), edge(at, at + 6), edge(at + 3, at + 6)];
    const cross: Vector = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    const longest = Math.max(squared(a), squared(b), squared(c));
    const width = longest > 0 ? Math.sqrt(squared(cross) / longest) : 0;
    weight += weightOfAMetreWideTriangle / clamped(width, 0.001, 20);
  }
  return Math.max(weight, 0.5);
}

/** `triangles` are those of `collisionTriangles`. Without them the model collides as hulls, whose weight is fixed. */
export function landImpactAt(manifest: Manifest, size: number, triangles?: Float64Array): LandImpact {
  const scale = scaleAt(manifest.referenceExtent, size);
  const costs = lodsOf(manifest).map((lods) => streamingCost(perLevel((level) => lods[level].bytes), scale));
  const streaming = costs.reduce((sum, cost) => sum + cost, 0);
  const physics = triangles ? triangleWeight(triangles, scale) : manifest.landImpact.physics;
  const { server } = manifest.landImpact;
  return { streaming, physics, server, total: Math.round(Math.max(streaming, physics, server, 1)) };
}
