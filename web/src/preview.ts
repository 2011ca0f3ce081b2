import type { Manifest, Vector } from './manifest.ts';

/** An entry of the policy's `rig.skeleton`. */
export interface BentoJoint {
  name: string;
  kind: 'bone' | 'volume' | 'attachment';
  parent: string | null;
  position: Vector;
  aliases: string[];
  degrees?: Vector;
  scale?: Vector;
}

/** One conversion, whether it came inside a report or from a region. */
export interface Preview {
  name: string;
  manifest: Manifest;
  /** What was converted: a GLB, or a viewer's mesh. */
  source: Uint8Array<ArrayBuffer>;
  /** The renditions, by the manifest's `file`. */
  files: ReadonlyMap<string, Uint8Array<ArrayBuffer>>;
  skeleton: readonly BentoJoint[];
}
