// The modern side: a GLB, drawn and skinned by glTF's rules.
import type { Matrix4, Mesh, MeshPhysicalMaterial, Object3D } from 'three';
import { MeshStandardMaterial, Vector3 } from 'three';
import * as mikkTSpace from 'three/addons/libs/mikktspace.module.js';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { computeMikkTSpaceTangents } from 'three/addons/utils/BufferGeometryUtils.js';

import { type Bento, motionsOf, moved, restPositions } from './bento.ts';
import { placed } from './placement.ts';
import { meshesOf, type Side } from './side.ts';

interface JointNode {
  node: Object3D;
  joint: string;
  rest: Matrix4;
}

/** glTF asks for MikkTSpace's tangents where a file has none, and three.js would estimate others. */
function supplyTangents(meshes: readonly Mesh[]): void {
  const lacking = meshes.filter(({ geometry }) => !geometry.hasAttribute('tangent') && geometry.hasAttribute('normal'));
  for (const { geometry, material } of lacking) {
    if (!(material instanceof MeshStandardMaterial) || material.normalMap?.channel !== 0) continue;
    if (!geometry.hasAttribute('uv')) continue;
    if (!geometry.hasAttribute('tangent')) computeMikkTSpaceTangents(geometry, mikkTSpace);
    // The loader negated Y to suit its estimate.
    for (const scale of [material.normalScale, (material as MeshPhysicalMaterial).clearcoatNormalScale]) {
      scale?.setY(scale.x);
    }
  }
}

/** The nodes that have Bento's names, parents first. three.js respells names, so these come from the JSON. */
function jointNodes({ scene, parser }: GLTF, bento: Bento): JointNode[] {
  const found: JointNode[] = [];
  scene.traverse((node) => {
    const json = parser.json.nodes?.[parser.associations.get(node)?.nodes ?? -1];
    const joint = json?.mesh === undefined && bento.get(json?.name);
    if (joint) found.push({ node, joint: joint.name, rest: node.matrixWorld.clone() });
  });
  return found;
}

/** With an empty `bento`, no pose moves it. */
export function modernSide(gltf: GLTF, stageFromGltf: Matrix4, bento: Bento): Side {
  const model = placed(gltf.scene, stageFromGltf);
  supplyTangents(meshesOf(model));
  // A skinned mesh leaves the bounds that it was loaded with.
  for (const mesh of meshesOf(model)) mesh.frustumCulled = false;

  const nodes = jointNodes(gltf, bento);
  const own = nodes.map(({ joint, rest }) => [joint, new Vector3().setFromMatrixPosition(rest)] as const);
  const pivots = new Map([...restPositions(bento, new Map()), ...own.reverse()]);

  return {
    model,
    arrange({ pose }) {
      const motions = motionsOf(bento, pivots, pose);
      for (const { node, joint, rest } of nodes) {
        const motion = motions.get(joint);
        if (!motion || !node.parent) continue;
        node.parent.updateWorldMatrix(true, false, true);
        node.matrixAutoUpdate = false;
        node.matrix.copy(node.parent.matrixWorld).invert().multiply(motion).multiply(rest);
      }
      model.updateMatrixWorld(true);
      return moved(pivots, motions);
    },
  };
}
