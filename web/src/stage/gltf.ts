import { LoadingManager } from 'three';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import { materialsOf } from './side.ts';
import { applyGlossinessMap, type MaterialJson, restateSpecularGlossiness } from './specular-glossiness.ts';

interface GltfJson {
  nodes?: { mesh?: number; skin?: number; extensions?: Record<string, unknown> }[];
  materials?: MaterialJson[];
}

/** A hidden node keeps its children. A file's own lights would shine on one side only. */
function adapt(json: GltfJson, hiddenNodes: ReadonlySet<number>): null {
  json.materials?.forEach(restateSpecularGlossiness);
  json.nodes?.forEach((node, index) => {
    delete node.extensions?.KHR_lights_punctual;
    if (!hiddenNodes.has(index)) return;
    delete node.mesh;
    delete node.skin;
  });
  return null;
}

/** Uses nothing but the bytes: any URI that points outside them reads as empty. */
export async function loadGlb(bytes: Uint8Array, hiddenNodes: readonly number[] = []): Promise<GLTF> {
  const manager = new LoadingManager().setURLModifier((url) => (/^(blob|data):/i.test(url) ? url : 'data:,'));
  const gltf = await new GLTFLoader(manager)
    .register((parser) => ({ name: 'meshsmith', beforeRoot: () => adapt(parser.json, new Set(hiddenNodes)) }))
    .parseAsync(bytes.slice().buffer, '');
  materialsOf(gltf.scene).forEach(applyGlossinessMap);
  return gltf;
}
