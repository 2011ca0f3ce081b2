// The stage has a region's axes, with the ground at Z = 0. See docs/creators/size-and-axes.md.
import { Box3, Group, Matrix4, type Object3D, Vector3 } from 'three';

import type { Manifest } from '../manifest.ts';

const regionFromGltf = new Matrix4().set(0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1);

/** Stands the prim on the ground, at its scale. */
export function stageFromUnitBox({ scale }: Manifest): Matrix4 {
  return new Matrix4().makeScale(...scale).setPosition(0, 0, scale[2] / 2);
}

export function primBounds(manifest: Manifest): Box3 {
  return new Box3(new Vector3(-0.5, -0.5, -0.5), new Vector3(0.5, 0.5, 0.5)).applyMatrix4(stageFromUnitBox(manifest));
}

/** With the prim's scale after it, this is the scale rule. */
export function unitBoxFromGltf({ referenceExtent, referenceCenter }: Manifest): Matrix4 {
  return new Matrix4().makeScale(...referenceExtent).setPosition(...referenceCenter).invert().multiply(regionFromGltf);
}

/** What is worn keeps its metres, and is only turned to face forward. */
export function avatarFromGltf({ rig }: Manifest): Matrix4 {
  return new Matrix4().makeRotationZ(((rig?.quarterTurns ?? 0) * Math.PI) / 2).multiply(regionFromGltf);
}

export function placed(object: Object3D, matrix: Matrix4): Group {
  const group = new Group().add(object);
  group.matrixAutoUpdate = false;
  group.matrix.copy(matrix);
  group.updateMatrixWorld(true);
  return group;
}
