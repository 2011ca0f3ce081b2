import { Color, DoubleSide, EdgesGeometry, Group, LineBasicMaterial, LineSegments, Matrix4, Mesh } from 'three';
import { MeshBasicMaterial, type Object3D } from 'three';

import type { Preview } from '../preview.ts';
import { partsOf } from '../rules/parts.ts';
import { loadGlb } from './gltf.ts';
import { moveTo, placed, type ReferenceBox, stageFromPart, unitBoxFromGltf } from './placement.ts';
import { meshesOf, type Swings } from './side.ts';

/** Collision shapes, to draw over a model. */
export interface Hulls {
  object: Object3D;
  follow(swings: Swings): void;
}

interface Shapes {
  scene: Object3D;
  box: ReferenceBox;
  count: number;
}

/** Steps of the golden ratio keep any run of hues apart. */
function distinctColour(index: number): Color {
  return new Color().setHSL((0.55 + index * 0.618034) % 1, 0.9, 0.4);
}

/** The shapes of one collision file. Only the nearest tints a pixel, or many would blur to grey. */
async function loadShapes(glb: Uint8Array, firstColour: number): Promise<Shapes> {
  const { scene, userData } = await loadGlb(glb);
  const surface = { side: DoubleSide, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
  const depthOnly = new MeshBasicMaterial({ ...surface, colorWrite: false });
  const shapes = meshesOf(scene);
  // The triangles lie within the hulls, which would hide them.
  const hasTriangles = shapes.some((shape) => shape.name === 'triangles');

  shapes.forEach((shape, index) => {
    const paint = { color: distinctColour(firstColour + index), toneMapped: false };
    const isTriangles = shape.name === 'triangles';
    shape.add(new LineSegments(new EdgesGeometry(shape.geometry, isTriangles ? 0 : 1), new LineBasicMaterial(paint)));
    const isSolid = isTriangles || !hasTriangles;
    const opacity = isSolid ? 0.4 : 0.12;
    shape.material = new MeshBasicMaterial({ ...surface, ...paint, transparent: true, opacity, depthWrite: false });
    if (isSolid) shape.add(new Mesh(shape.geometry, depthOnly));
  });
  return { scene, box: userData.meshsmithCollision, count: shapes.length };
}

/** The whole model's collision file, which stays where it is put. */
export async function wornHulls({ manifest, files }: Preview, stageFromGltf: Matrix4): Promise<Hulls> {
  const glb = files.get(manifest.collision.file ?? '');
  const object = glb ? placed((await loadShapes(glb, 0)).scene, stageFromGltf) : new Group();
  return { object, follow: () => undefined };
}

/** Each part's own shapes, stretched from the box of their file to the part's, as a region does. */
export async function partHulls({ manifest, files }: Preview): Promise<Hulls> {
  const parts = partsOf(manifest);
  const loaded = new Map<string, Shapes>();
  let colours = 0;
  for (const file of new Set(parts.flatMap(({ collision }) => collision?.file ?? []))) {
    const glb = files.get(file);
    if (!glb) continue;
    const shapes = await loadShapes(glb, colours);
    loaded.set(file, shapes);
    colours += shapes.count;
  }

  const object = new Group();
  const followers = parts.map((part) => {
    const node = new Group();
    const shapes = loaded.get(part.collision?.file ?? '');
    const stretch = new Matrix4().makeScale(...part.scale);
    if (shapes) node.add(placed(shapes.scene.clone(), stretch.multiply(unitBoxFromGltf(shapes.box))));
    object.add(node);
    return { part, node };
  });
  return {
    object,
    follow(swings) {
      followers.forEach(({ part, node }, index) => moveTo(node, stageFromPart(manifest, part, swings[index])));
    },
  };
}
