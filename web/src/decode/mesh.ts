// A Second Life mesh, as Firestorm reads it. docs/programmers/sl-mesh.md describes the format.
import { unzlibSync } from 'fflate';

import { messageOf } from '../errors.ts';
import { type Level, levels } from '../manifest.ts';
import { type Complain, within } from './faults.ts';
import { afterBanner, asArray, asBytes, asMap, asNumber, asNumbers, asText, parseLlsd } from './llsd.ts';
import type { Llsd, LlsdMap } from './llsd.ts';

/** Positions and normals are in the unit box's space, and V runs upward. */
export interface Face {
  positions: Float32Array;
  normals: Float32Array;
  uvs: Float32Array;
  indices: Uint16Array;
  normalizedScale: number[];
  /** Four to a vertex, with weights that sum to 1. */
  influences?: { joints: Uint16Array; weights: Float32Array };
}

/** Matrices are 16 numbers in glTF's order. An override is a position against the joint's parent. */
export interface Skin {
  bindShape: number[];
  joints: { name: string; inverseBind: number[]; override?: number[] }[];
}

export interface MeshAsset {
  /** What a viewer draws at each level. A face that it does not draw keeps its place, as null. */
  levels: Record<Level, (Face | null)[]>;
  skin?: Skin;
}

const maxHeaderBytes = 4096;
const maxVersion = 999;
const maxFaceVertices = 65532;
const maxJoints = 110;
const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

function words(value: Llsd): Uint16Array {
  const bytes = asBytes(value);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return new Uint16Array(bytes.length >> 1).map((_, i) => view.getUint16(2 * i, true));
}

function dequantised(face: LlsdMap, key: string, vertices: number, low: number[], high: number[]): Float32Array {
  const steps = words(face.get(key));
  const values = new Float32Array(vertices * low.length);
  if (steps.length === 0) return values;
  if (steps.length < values.length) throw new Error(`its ${key} ends early`);
  low.forEach((least, axis) => {
    const step = ((high[axis] ?? 0) - least) / 65535;
    for (let i = axis; i < values.length; i += low.length) values[i] = least + (steps[i] ?? 0) * step;
  });
  return values;
}

function inDomain(face: LlsdMap, key: string, vertices: number, axes: number): Float32Array {
  const domain = asMap(face.get(`${key}Domain`));
  return dequantised(face, key, vertices, asNumbers(domain.get('Min'), axes), asNumbers(domain.get('Max'), axes));
}

function influencesOf(stream: Uint8Array, vertices: number): Face['influences'] {
  const joints = new Uint16Array(4 * vertices);
  const weights = new Float32Array(4 * vertices);
  let at = 0;
  const next = (): number => stream[at++] ?? 0xff;
  for (let first = 0; first < weights.length; first += 4) {
    const own: number[] = [];
    while (own.length < 4) {
      const joint = next();
      if (joint === 0xff) break;
      joints[first + own.length] = Math.min(joint, maxJoints - 1);
      own.push(Math.min(Math.max((next() + 256 * next()) / 65535, 0.001), 0.999));
    }
    const sum = own.reduce((a, b) => a + b, 0);
    weights.set(sum > 0 ? own.map((weight) => weight / sum) : [1], first);
  }
  return { joints, weights };
}

function faceOf(face: LlsdMap): Face | null {
  const listed = words(face.get('TriangleList'));
  if (face.has('NoGeometry') || listed.length < 3) return null;
  const vertices = Math.floor(asBytes(face.get('Position')).length / 6);
  if (vertices > maxFaceVertices) throw new Error(`it has ${vertices} vertices, of ${maxFaceVertices} at most`);
  const indices = listed.subarray(0, listed.length - (listed.length % 3));
  if (indices.some((index) => index >= vertices)) throw new Error('an index is past its vertices');
  return {
    positions: inDomain(face, 'Position', vertices, 3),
    normals: dequantised(face, 'Normal', vertices, [-1, -1, -1], [1, 1, 1]),
    uvs: inDomain(face, 'TexCoord0', vertices, 2),
    indices,
    normalizedScale: face.has('NormalizedScale') ? asNumbers(face.get('NormalizedScale'), 3) : [1, 1, 1],
    influences: face.has('Weights') ? influencesOf(asBytes(face.get('Weights')), vertices) : undefined,
  };
}

function skinOf(block: LlsdMap): Skin {
  const names = asArray(block.get('joint_names'));
  const matrices = asArray(block.get('inverse_bind_matrix'));
  const overrides = asArray(block.get('alt_inverse_bind_matrix'));
  if (names.length === 0 || names.length !== matrices.length) {
    throw new Error(`it has ${names.length} joints and ${matrices.length} matrices`);
  }
  return {
    bindShape: block.has('bind_shape_matrix') ? asNumbers(block.get('bind_shape_matrix'), 16) : identity,
    joints: names.map((name, i) => ({
      name: asText(name),
      inverseBind: asNumbers(matrices[i], 16),
      override: overrides.length === names.length ? asNumbers(overrides[i], 16).slice(12, 15) : undefined,
    })),
  };
}

function orLeftOut<Value>(complain: Complain, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    complain(`${messageOf(error)}, so it is left out.`);
    return undefined;
  }
}

/** Throws if a viewer would show none of it. */
export function decodeMesh(asset: Uint8Array, complain: Complain): MeshAsset {
  const bytes = afterBanner(asset) ?? asset;
  const { value, end } = parseLlsd(bytes.subarray(0, maxHeaderBytes));
  const header = asMap(value);
  if (header.has('404') || asNumber(header.get('version')) > maxVersion) throw new Error('it is marked as missing');

  const sizeOf = (name: string): number => asNumber(asMap(header.get(name)).get('size'));
  function block(name: string): Llsd {
    const start = end + asNumber(asMap(header.get(name)).get('offset'));
    if (start < end || start + sizeOf(name) > bytes.length) throw new Error('it lies outside the file');
    return parseLlsd(unzlibSync(bytes.subarray(start, start + sizeOf(name)))).value;
  }

  const stored = levels.map((level) => {
    if (sizeOf(`${level}_lod`) <= 0) return undefined;
    const faces = orLeftOut(within(`${level} level`, complain), () => asArray(block(`${level}_lod`))) ?? [];
    return faces.map(
      (face, i) => orLeftOut(within(`${level} level, face ${i}`, complain), () => faceOf(asMap(face))) ?? null,
    );
  });
  const lowestStored = stored.findLast(Boolean);
  if (!lowestStored) throw new Error('it has no level of detail');
  // The nearest lower level stands in for an absent one, or else the nearest higher.
  const drawn = (rank: number): (Face | null)[] => stored.slice(rank).find(Boolean) ?? lowestStored;

  return {
    levels: { high: drawn(0), medium: drawn(1), low: drawn(2), lowest: drawn(3) },
    skin: sizeOf('skin') > 0 ? orLeftOut(within('skin', complain), () => skinOf(asMap(block('skin')))) : undefined,
  };
}
