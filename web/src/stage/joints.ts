// The joints in use, as a diagram to draw over a model.
import { type BufferGeometry, CylinderGeometry, Group, Mesh, MeshBasicMaterial, type Object3D } from 'three';
import { SphereGeometry, Vector3 } from 'three';

import type { Outcome } from '../manifest.ts';
import { type Bento, type ByJoint, parentOf } from './bento.ts';

/** A joint has no outcome if it is at the creator's own position, or is of a viewer's mesh, which is never checked. */
export type JointsInUse = ByJoint<Outcome | undefined>;

export interface JointDiagram {
  object: Object3D;
  moveTo(positions: ByJoint<Vector3>): void;
}

const colours = { agrees: 0x16a34a, unproven: 0xeab308, disagrees: 0xdc2626, unchecked: 0x2563eb, link: 0x475569 };

function nearestAbove(bento: Bento, name: string, used: JointsInUse): string | undefined {
  const joint = bento.get(name);
  const parent = joint && parentOf(bento, joint)?.name;
  return parent === undefined || used.has(parent) ? parent : nearestAbove(bento, parent, used);
}

function marker(geometry: BufferGeometry, color: number, renderOrder: number): Mesh {
  const material = new MeshBasicMaterial({ color, toneMapped: false, depthTest: false, transparent: true });
  return Object.assign(new Mesh(geometry, material), { renderOrder });
}

/** `size` is the model's, in metres. */
export function jointDiagram(bento: Bento, used: JointsInUse, size: number): JointDiagram {
  const ball = new SphereGeometry(0.007 * size, 10, 6);
  const rod = new CylinderGeometry(0.002 * size, 0.002 * size, 1, 6).translate(0, 0.5, 0);
  const joints = [...used].map(([name, outcome]) => ({
    name,
    above: nearestAbove(bento, name, used) ?? name,
    dot: marker(ball, colours[outcome ?? 'unchecked'], 2),
    link: marker(rod, colours.link, 1),
  }));
  const object = new Group();
  for (const { dot, link } of joints) object.add(dot, link);

  return {
    object,
    moveTo(positions) {
      for (const { name, above, dot, link } of joints) {
        dot.position.copy(positions.get(name) ?? new Vector3());
        const along = (positions.get(above) ?? dot.position).clone().sub(dot.position);
        link.visible = along.lengthSq() > 0;
        link.position.copy(dot.position);
        link.scale.y = along.length();
        link.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
      }
    },
  };
}
