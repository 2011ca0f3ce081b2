// What shows which part is picked: its box, its pivot and the axis that it swings about.
import { BoxGeometry, ConeGeometry, CylinderGeometry, Group, Mesh, MeshBasicMaterial } from 'three';
import { type Object3D, SphereGeometry, Vector3 } from 'three';

import type { Part } from '../rules/parts.ts';
import { axes, type Axis, type Swing } from '../rules/swing.ts';
import { directionOf } from './placement.ts';

export interface Marker {
  /** It is in metres from the part's pivot, along the part's own axes. */
  object: Object3D;
  /** `pixel` is the length that one pixel covers there, so that lines have one width at any size. */
  fit(part: Part, swing: Swing | undefined, pixel: number): void;
}

/** These are the colours that a viewer's edit tools give the axes. */
const axisColours = { x: 0xdc2626, y: 0x16a34a, z: 0x2563eb };

function paint(color: number): MeshBasicMaterial {
  return new MeshBasicMaterial({ color, toneMapped: false, transparent: true, depthTest: false });
}

/** The twelve edges of the unit box: the axis that each runs along, and its middle. */
function unitBoxEdges(): { along: Axis; middle: Vector3 }[] {
  return axes.flatMap((along) => {
    const [first = 'x', second = 'x'] = axes.filter((axis) => axis !== along);
    const middleAt = (a: number, b: number): Vector3 => Object.assign(new Vector3(), { [first]: a, [second]: b });
    return [-0.5, 0.5].flatMap((a) => [-0.5, 0.5].map((b) => ({ along, middle: middleAt(a, b) })));
  });
}

export function partMarker(): Marker {
  const [bar, edgePaint, axisPaint] = [new BoxGeometry(), paint(0xf59e0b), paint(0)];
  const edges = unitBoxEdges().map((edge) => ({ ...edge, mesh: new Mesh(bar, edgePaint) }));
  const rod = new Mesh(new CylinderGeometry(1.25, 1.25, 1, 8), axisPaint);
  const tip = new Mesh(new ConeGeometry(4.5, 12, 12), axisPaint);
  const pivot = new Mesh(new SphereGeometry(4.5, 12, 8), axisPaint);
  const arrow = new Group().add(rod, tip, pivot);
  const object = new Group().add(...edges.map(({ mesh }) => mesh), arrow);
  // Collision shapes are drawn first, then the box, and then the axis.
  object.renderOrder = 1;
  arrow.renderOrder = 2;

  return {
    object,
    fit(part, swing, pixel) {
      const size = new Vector3(...part.scale);
      for (const { along, middle, mesh } of edges) {
        mesh.position.multiplyVectors(middle, size);
        mesh.scale.setScalar(1.25 * pixel)[along] += size[along];
      }
      arrow.visible = swing !== undefined;
      if (!swing) return;
      const lengthInPixels = size[swing.axis] / pixel + 48;
      axisPaint.color.set(axisColours[swing.axis]);
      rod.scale.y = lengthInPixels;
      tip.position.y = lengthInPixels / 2;
      arrow.quaternion.setFromUnitVectors(directionOf('y'), directionOf(swing.axis));
      arrow.scale.setScalar(pixel);
    },
  };
}
