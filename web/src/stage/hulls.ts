import { Color, DoubleSide, EdgesGeometry, LineBasicMaterial, LineSegments, type Matrix4, Mesh } from 'three';
import { MeshBasicMaterial, type Object3D } from 'three';

import { loadGlb } from './gltf.ts';
import { placed } from './placement.ts';
import { meshesOf } from './side.ts';

/** Steps of the golden ratio keep any run of hues apart. */
function distinctColour(index: number): Color {
  return new Color().setHSL((0.55 + index * 0.618034) % 1, 0.9, 0.4);
}

/** The shapes of collision.glb, to draw over a model. Only the nearest tints a pixel, or many would blur to grey. */
export async function collisionShapes(glb: Uint8Array, stageFromGltf: Matrix4): Promise<Object3D> {
  const { scene } = await loadGlb(glb);
  const surface = { side: DoubleSide, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
  const depthOnly = new MeshBasicMaterial({ ...surface, colorWrite: false });
  const shapes = meshesOf(scene);
  // The triangles lie within the hulls, which would hide them.
  const hasTriangles = shapes.some((shape) => shape.name === 'triangles');

  shapes.forEach((shape, index) => {
    const paint = { color: distinctColour(index), toneMapped: false };
    const isTriangles = shape.name === 'triangles';
    shape.add(new LineSegments(new EdgesGeometry(shape.geometry, isTriangles ? 0 : 1), new LineBasicMaterial(paint)));
    const isSolid = isTriangles || !hasTriangles;
    const opacity = isSolid ? 0.4 : 0.12;
    shape.material = new MeshBasicMaterial({ ...surface, ...paint, transparent: true, opacity, depthWrite: false });
    if (isSolid) shape.add(new Mesh(shape.geometry, depthOnly));
  });
  return placed(scene, stageFromGltf);
}
