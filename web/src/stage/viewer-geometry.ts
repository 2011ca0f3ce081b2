import { BufferAttribute, BufferGeometry, Matrix4, Vector3 } from 'three';
import { generateTangents } from 'three/addons/libs/mikktspace.module.js';

import type { Face } from '../decode/mesh.ts';

/** A viewer runs MikkTSpace on the face at its `NormalizedScale`, whatever size the prim has. */
function withTangents(indexed: BufferGeometry, normalizedScale: readonly number[]): BufferGeometry {
  const stretch = new Matrix4().scale(new Vector3().fromArray([...normalizedScale]));
  const geometry = indexed.toNonIndexed().applyMatrix4(stretch);
  const array = (name: string): Float32Array => geometry.getAttribute(name).array as Float32Array;
  const tangents = generateTangents(array('position'), array('normal'), array('uv'));
  return geometry.setAttribute('tangent', new BufferAttribute(tangents, 4)).applyMatrix4(stretch.invert());
}

/**
 * `fromUnitBox` is the prim's scale, or a worn mesh's bind shape. Normals go through its inverse transpose, and the
 * winding stays as it is stored.
 */
export function faceGeometry(face: Face, fromUnitBox: Matrix4, needsTangents: boolean): BufferGeometry {
  const geometry = new BufferGeometry()
    .setIndex(new BufferAttribute(face.indices, 1))
    .setAttribute('position', new BufferAttribute(face.positions.slice(), 3))
    .setAttribute('normal', new BufferAttribute(face.normals.slice(), 3))
    .setAttribute('uv', new BufferAttribute(face.uvs, 2));
  if (face.influences) {
    geometry.setAttribute('skinIndex', new BufferAttribute(face.influences.joints, 4));
    geometry.setAttribute('skinWeight', new BufferAttribute(face.influences.weights, 4));
  }
  return (needsTangents ? withTangents(geometry, face.normalizedScale) : geometry).applyMatrix4(fromUnitBox);
}
