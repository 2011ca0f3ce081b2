import { type Material, Mesh, type Object3D, Texture, type Vector3 } from 'three';

import type { Level } from '../manifest.ts';
import type { Swing } from '../rules/swing.ts';
import type { ByJoint } from './bento.ts';
import type { Pose } from './poses.ts';

/** By the index of a part. One that is left out is at rest. */
export type Swings = Readonly<Record<number, Swing>>;

/** A state of the model. The modern side draws one GLB, and so follows only the pose. */
export interface Arrangement {
  /** By the index of a part. One that is left out is at the high level. */
  levels: readonly Level[];
  swings: Swings;
  withoutPbr: boolean;
  pose: Pose;
}

export const atRest: Arrangement = { levels: [], swings: {}, withoutPbr: false, pose: 'rest' };

/** The model as one kind of client draws it. */
export interface Side {
  model: Object3D;
  /** Puts the model in that state, and says where its joints then are. */
  arrange(arrangement: Arrangement): ByJoint<Vector3>;
}

export function meshesOf(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((object) => object instanceof Mesh && meshes.push(object));
  return meshes;
}

export function materialsOf(root: Object3D): Material[] {
  return meshesOf(root).flatMap((mesh) => mesh.material);
}

/** Decoded images are not collected promptly unless they are closed. */
export function closeImages(root: Object3D): void {
  for (const value of materialsOf(root).flatMap(Object.values)) {
    if (value instanceof Texture && value.image instanceof ImageBitmap) value.image.close();
  }
}
