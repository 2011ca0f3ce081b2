// What the previewer reads of manifest.json, which docs/programmers/manifest.md describes.

export type Vector = readonly [number, number, number];

export const levels = ['high', 'medium', 'low', 'lowest'] as const;
export type Level = (typeof levels)[number];

export interface Finding {
  code: string;
  message: string;
  where?: string;
  remedy?: string;
  /** The options that the remedy names. A value is null where the creator must choose one. */
  details?: string[];
  fixes?: { option: string; value: string | null }[];
}

export interface Named {
  id: string;
  file: string;
}

export interface LevelFigures {
  triangles: number;
  bytes: number;
  /** The whole model's error. Those of a viewer's mesh are not measured. */
  pixels?: number;
  authored: boolean;
}

export interface Part extends Named {
  faces: { material: string }[];
  lods: Record<Level, LevelFigures>;
}

export type Outcome = 'agrees' | 'disagrees' | 'unproven';

export interface Retarget {
  convention: string;
  scale: number;
  height: number;
  map: { from: string; to: string; by: string }[];
  folded: { from: string; to: string; weight: number }[];
  unused: string[];
  trimmed: { vertices: number; mostWeight: number };
  reposed: { joint: string; degrees: number }[];
  unweightedVertices: number;
  droppedProxies: number;
}

export interface Rig {
  mode: string;
  outcome: Outcome;
  quarterTurns: number;
  overrides: number;
  pelvisOffset: number;
  joints: { name: string; source: string; outcome: Outcome; distance: number; overridden: boolean }[];
  retarget?: Retarget;
}

export interface LandImpact {
  streaming: number;
  physics: number;
  server: number;
  total: number;
}

/** Of a model. Vectors are in region axes. */
export interface Manifest {
  generator: string;
  source: { format: string; bytes: number };
  options: Record<string, unknown>;
  referenceExtent: Vector;
  referenceCenter: Vector;
  scale: Vector;
  /** These three are absent where the source is a viewer's mesh. */
  parts?: Part[];
  materials?: Named[];
  textures?: (Named & { width: number; height: number })[];
  /** In place of `parts`, where the source is a viewer's mesh. */
  lods?: Part['lods'];
  /** The source's nodes whose meshes are lower levels or collision shapes. */
  hiddenNodes?: number[];
  /** The GLB made from a viewer's mesh, or from a retargeted body. */
  model?: Named;
  collision: {
    file: string | null;
    policy: string;
    hulls: number;
    vertices: number;
    triangles: number;
    /** The shape of a static body, such as `hulls` or `trimesh`. */
    static: string | null;
  };
  landImpact: LandImpact;
  rig?: Rig;
  warnings: Finding[];
}

/** The levels of each prim. */
export function lodsOf(manifest: Manifest): Part['lods'][] {
  return manifest.parts?.map((part) => part.lods) ?? (manifest.lods ? [manifest.lods] : []);
}

export function perLevel<Value>(valueOf: (level: Level) => Value): Record<Level, Value> {
  return { high: valueOf('high'), medium: valueOf('medium'), low: valueOf('low'), lowest: valueOf('lowest') };
}
