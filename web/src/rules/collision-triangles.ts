import { Mesh } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import type { Preview } from '../preview.ts';

/** The triangles that a static body collides as, nine numbers each, in region axes and units of the reference box. */
export async function collisionTriangles({
  manifest,
  files,
}: Pick<Preview, 'manifest' | 'files'>): Promise<Float64Array | undefined> {
  if (manifest.collision.static !== 'trimesh') return undefined;
  const file = files.get(manifest.collision.file ?? '');
  const glb = file && (await new GLTFLoader().parseAsync(file.slice().buffer, ''));
  const mesh = glb?.scene.getObjectByName('triangles');
  if (!(mesh instanceof Mesh)) throw new Error('The collision file has no triangles.');
  const points = mesh.geometry.toNonIndexed().getAttribute('position');
  const [depth, width, height] = manifest.referenceExtent;
  const corners = new Float64Array(points.count * 3);
  for (let i = 0; i < points.count; ++i)
    corners.set([points.getZ(i) / depth, points.getX(i) / width, points.getY(i) / height], i * 3);
  return corners;
}
