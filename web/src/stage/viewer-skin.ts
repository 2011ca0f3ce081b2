// Skinning by a viewer's arithmetic: a vertex goes through the bind shape, an inverse bind matrix and a joint's frame.
import { Bone, Matrix4, Skeleton, Vector3 } from 'three';

import type { Complain } from '../decode/faults.ts';
import type { Skin } from '../decode/mesh.ts';
import type { BentoJoint } from '../preview.ts';
import { type Bento, type ByJoint, motionsOf, moved, restFrame, restPositions } from './bento.ts';
import type { Pose } from './poses.ts';

/** One skeleton, which all the meshes that it wears share. The pelvis offset would only lift the whole of it. */
export interface Avatar {
  skeletonFor(skin: Skin): Skeleton;
  /** Says where the joints then are. */
  strike(pose: Pose): ByJoint<Vector3>;
}

export function avatarWearing(skins: readonly Skin[], bento: Bento, complain: Complain): Avatar {
  const overrides = new Map<string, Vector3>();
  for (const { name, override } of skins.flatMap((skin) => skin.joints)) {
    const joint = bento.get(name);
    if (!joint) complain(`A viewer has no joint "${name}", so what is weighted to it follows mPelvis.`);
    else if (override) overrides.set(joint.name, new Vector3().fromArray(override));
  }
  const positions = restPositions(bento, overrides);
  const bones = new Map<BentoJoint, Bone>([...bento.values()].map((joint) => [joint, new Bone()]));

  function boneOf(name: string): Bone {
    const joint = bento.get(name) ?? bento.get('mPelvis');
    return (joint && bones.get(joint)) ?? new Bone();
  }

  function strike(pose: Pose): ByJoint<Vector3> {
    const motions = motionsOf(bento, positions, pose);
    for (const [joint, bone] of bones) {
      const rest = restFrame(joint, positions.get(joint.name) ?? new Vector3());
      bone.matrixWorld.multiplyMatrices(motions.get(joint.name) ?? new Matrix4(), rest);
    }
    return moved(positions, motions);
  }

  strike('rest');
  return {
    strike,
    skeletonFor: ({ joints }) =>
      new Skeleton(
        joints.map(({ name }) => boneOf(name)),
        joints.map(({ inverseBind }) => new Matrix4().fromArray(inverseBind)),
      ),
  };
}
