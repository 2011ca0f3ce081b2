// KHR_materials_pbrSpecularGlossiness, which the gate accepts and three.js no longer reads.
import { type Material, MeshPhysicalMaterial } from 'three';

interface SpecularGlossiness {
  diffuseFactor?: number[];
  diffuseTexture?: object;
  specularFactor?: number[];
  glossinessFactor?: number;
  specularGlossinessTexture?: object;
}

export interface MaterialJson {
  pbrMetallicRoughness?: object;
  extensions?: { KHR_materials_pbrSpecularGlossiness?: SpecularGlossiness; KHR_materials_specular?: object };
  extras?: object;
}

const dielectricReflectance = 0.04;

/**
 * Restates it as a non-metal with that specular colour, which is exact unless that colour is strong and saturated.
 * Its glossiness map is left for `applyGlossinessMap`.
 */
export function restateSpecularGlossiness(material: MaterialJson): void {
  const { extensions } = material;
  const given = extensions?.KHR_materials_pbrSpecularGlossiness;
  if (!given) return;
  material.pbrMetallicRoughness = {
    baseColorFactor: given.diffuseFactor,
    baseColorTexture: given.diffuseTexture,
    metallicFactor: 0,
    roughnessFactor: 1 - (given.glossinessFactor ?? 1),
  };
  extensions.KHR_materials_specular = {
    specularColorFactor: (given.specularFactor ?? [1, 1, 1]).map((value) => value / dielectricReflectance),
    specularColorTexture: given.specularGlossinessTexture,
  };
  material.extras = { hasGlossinessInAlpha: true };
}

export function applyGlossinessMap(material: Material): void {
  if (!(material instanceof MeshPhysicalMaterial)) return;
  if (!material.specularColorMap || !material.userData.hasGlossinessInAlpha) return;
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      '#include <roughnessmap_fragment>',
      'float roughnessFactor = 1.0 - (1.0 - roughness) * texture2D(specularColorMap, vSpecularColorMapUv).a;',
    );
  };
}
