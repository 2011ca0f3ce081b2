// The parts that a creator thinks of, from the prims that a manifest lists.
import type { Manifest, Prim } from '../manifest.ts';
import type { Preview } from '../preview.ts';

/** One prim, or several of one box where it has over eight faces. It has the name and collision of the first. */
export interface Part extends Omit<Prim, 'file' | 'faces' | 'lods'> {
  prims: Prim[];
}

/** A viewer's mesh is one prim, whose file is the source. */
export function primsOf({ parts, lods, scale, collision: { file, shapeType } }: Manifest): Prim[] {
  if (parts || !lods) return parts ?? [];
  const pose = { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale } as const;
  return [{ ...pose, name: '', shapeType, collision: file === null ? null : { file }, linkset: 0, faces: [], lods }];
}

export function meshBytesOf({ file }: Prim, { files, source }: Preview): Uint8Array {
  const bytes = file === undefined ? source : files.get(file);
  if (!bytes) throw new Error('there is no such asset');
  return bytes;
}

function holdsFurtherFaces(prim: Prim, part: Part): boolean {
  const sameBox = (['position', 'rotation', 'scale'] as const).every((key) => prim[key].join() === part[key].join());
  return sameBox && prim.shapeType === 'none' && prim.apart !== 'asked';
}

export function partsOf(manifest: Manifest): Part[] {
  const parts: Part[] = [];
  for (const prim of primsOf(manifest)) {
    const last = parts.at(-1);
    if (last && holdsFurtherFaces(prim, last)) last.prims.push(prim);
    else parts.push({ ...prim, prims: [prim] });
  }
  return parts;
}

export function moves({ apart = '' }: Part): boolean {
  return ['animation', 'name', 'pivot'].includes(apart);
}
