import { Mesh } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import type { Preview } from '../preview.ts';
import { primsOf } from './parts.ts';

/** By collision file: nine numbers to a triangle, in region axes and units of the prim's box. */
export type CollisionTriangles = ReadonlyMap<string, Float64Array>;

async function trianglesIn(file: Uint8Array): Promise<Float64Array | undefined> {
  const { scene, userData } = await new GLTFLoader().parseAsync(file.slice().buffer, '');
  const { referenceExtent, analytic } = userData.meshsmithCollision;
  const mesh = scene.getObjectByName('triangles');
  if (!(mesh instanceof Mesh) || analytic !== 'none') return undefined;
  const points = mesh.geometry.toNonIndexed().getAttribute('position');
  const [depth, width, height] = referenceExtent;
  const corners = new Float64Array(points.count * 3);
  for (let i = 0; i < points.count; ++i)
    corners.set([points.getZ(i) / depth, points.getX(i) / width, points.getY(i) / height], i * 3);
  return corners;
}

/** The triangles of each prim that collides as triangles while it stands still. */
export async function collisionTriangles({
  manifest,
  files,
}: Pick<Preview, 'manifest' | 'files'>): Promise<CollisionTriangles> {
  const found = new Map<string, Float64Array>();
  if (manifest.collision.static !== 'trimesh') return found;
  for (const name of new Set(primsOf(manifest).flatMap(({ collision }) => collision?.file ?? []))) {
    const file = files.get(name);
    if (!file) throw new Error(`${name} is missing.`);
    const triangles = await trianglesIn(file);
    if (triangles) found.set(name, triangles);
  }
  return found;
}
