import type { Preview } from '../preview.ts';

/** A viewer's mesh has no `rig` in its manifest, but the GLB that is made of it has a skin. */
export function isWorn({ manifest, files }: Pick<Preview, 'manifest' | 'files'>): boolean {
  const glb = files.get(manifest.model?.file ?? '');
  if (manifest.parts || !glb) return manifest.rig !== undefined;
  const jsonBytes = new DataView(glb.buffer, glb.byteOffset).getUint32(12, true);
  return 'skins' in JSON.parse(new TextDecoder().decode(glb.subarray(20, 20 + jsonBytes)));
}
