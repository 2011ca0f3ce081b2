// The viewer's skeleton: its names, its frames at rest, and how a pose moves them.
import { Euler, type EulerOrder, MathUtils, Matrix4, Quaternion, Vector3 } from 'three';

import type { Vector } from '../manifest.ts';
import type { BentoJoint } from '../preview.ts';
import { type Pose, poseTurns } from './poses.ts';

/** Each joint, by its name and by its aliases. */
export type Bento = ReadonlyMap<string, BentoJoint>;

/** Something for each of some joints, by canonical name. */
export type ByJoint<Value> = ReadonlyMap<string, Value>;

const leastOverride = 0.0001;

export function bentoOf(skeleton: readonly BentoJoint[]): Bento {
  return new Map(skeleton.flatMap((joint) => [joint.name, ...joint.aliases].map((name) => [name, joint] as const)));
}

export function parentOf(bento: Bento, joint: BentoJoint): BentoJoint | undefined {
  return joint.parent === null ? undefined : bento.get(joint.parent);
}

/** Derives each joint's value from its parent's. */
function downTheTree<Value>(bento: Bento, derive: (joint: BentoJoint, above?: Value) => Value): ByJoint<Value> {
  const values = new Map<string, Value>();
  function valueOf(joint: BentoJoint): Value {
    const parent = parentOf(bento, joint);
    const value = values.get(joint.name) ?? derive(joint, parent && valueOf(parent));
    values.set(joint.name, value);
    return value;
  }
  bento.forEach(valueOf);
  return values;
}

function rotationOf([x, y, z]: Vector, order: EulerOrder): Quaternion {
  const { degToRad } = MathUtils;
  return new Quaternion().setFromEuler(new Euler(degToRad(x), degToRad(y), degToRad(z), order));
}

/** Where the joints rest, given positions against their parents that replace the standard ones. */
export function restPositions(bento: Bento, overrides: ByJoint<Vector3>): ByJoint<Vector3> {
  return downTheTree(bento, (joint, above = new Vector3()) => {
    const parent = parentOf(bento, joint);
    const standard = new Vector3(...joint.position).sub(new Vector3(...(parent?.position ?? [])));
    const override = overrides.get(joint.name);
    return (override && override.distanceTo(standard) > leastOverride ? override : standard).clone().add(above);
  });
}

/** Only volumes and attachment points are turned or scaled at rest, and they turn in opposite orders. */
export function restFrame(joint: BentoJoint, position: Vector3): Matrix4 {
  const rotation = rotationOf(joint.degrees ?? [0, 0, 0], joint.kind === 'volume' ? 'ZYX' : 'XYZ');
  return new Matrix4().compose(position, rotation, new Vector3(...(joint.scale ?? [1, 1, 1])));
}

/** The motion in the world that takes each joint from rest to the pose, turning about `pivots`. */
export function motionsOf(bento: Bento, pivots: ByJoint<Vector3>, pose: Pose): ByJoint<Matrix4> {
  return downTheTree(bento, (joint, above = new Matrix4()) => {
    const turn = poseTurns[pose][joint.name];
    const pivot = pivots.get(joint.name);
    if (!turn || !pivot) return above;
    const rotation = rotationOf(turn, 'ZYX');
    const shift = pivot.clone().sub(pivot.clone().applyQuaternion(rotation));
    return new Matrix4().compose(shift, rotation, new Vector3(1, 1, 1)).premultiply(above);
  });
}

export function moved(positions: ByJoint<Vector3>, motions: ByJoint<Matrix4>): ByJoint<Vector3> {
  const still = new Matrix4();
  return new Map([...positions].map(([name, at]) => [name, at.clone().applyMatrix4(motions.get(name) ?? still)]));
}
