// How a part turns about its pivot, which is the centre of its box.
import { Box3, Vector3 } from 'three';

import { decodeMesh } from '../decode/mesh.ts';
import type { Preview } from '../preview.ts';
import { meshBytesOf, moves, type Part } from './parts.ts';

export const axes = ['x', 'y', 'z'] as const;
export type Axis = (typeof axes)[number];

/** A turn about one of the part's own axes, anticlockwise as seen from that axis's positive end. */
export interface Swing {
  axis: Axis;
  degrees: number;
}

/** The axis that a shape most likely turns about. `bounds` are in metres from its pivot, along its own axes. */
export function likelyAxis(bounds: Box3): Axis {
  const [size, center] = [bounds.getSize(new Vector3()), bounds.getCenter(new Vector3())];
  const hangsAlong = (axis: Axis): boolean => Math.abs(center[axis]) > 0.3 * size[axis];

  // A wheel or a rotor reaches about as far from its axle one way as the other.
  const reach = (axis: Axis): number => Math.abs(center[axis]) + size[axis] / 2;
  const roundness = (axle: Axis): number => {
    const across = axes.filter((axis) => axis !== axle);
    return across.some(hangsAlong) ? 0 : Math.min(...across.map(reach)) / Math.max(...across.map(reach));
  };
  const axle = (['z', 'y', 'x'] as const).reduce((best, axis) => (roundness(axis) > roundness(best) ? axis : best));
  if (roundness(axle) > 0.8) return axle;

  const [wide, narrow] = size.x > size.y ? (['x', 'y'] as const) : (['y', 'x'] as const);
  const standsUp = size[narrow] < size.z;
  // A door hangs from its side, and a flap from its top or bottom.
  if (standsUp) return hangsAlong('z') && !hangsAlong(wide) ? wide : 'z';
  // A lid is hinged along the edge that its pivot is on.
  if (hangsAlong(narrow)) return wide;
  return hangsAlong(wide) ? narrow : 'z';
}

function drawnBounds(part: Part, preview: Preview): Box3 {
  const faces = part.prims.flatMap((prim) => decodeMesh(meshBytesOf(prim, preview), () => undefined).levels.high);
  const bounds = new Box3();
  for (const face of faces) if (face) bounds.union(new Box3().setFromArray(face.positions));
  const scale = new Vector3(...part.scale);
  return bounds.set(bounds.min.multiply(scale), bounds.max.multiply(scale));
}

/** The axis to offer first. It is upright for a part that does not move. */
export function defaultAxis(part: Part, preview: Preview): Axis {
  try {
    return moves(part) ? likelyAxis(drawnBounds(part, preview)) : 'z';
  } catch {
    // The stage tells of a mesh that cannot be decoded.
    return 'z';
  }
}
