// A material asset, as Firestorm reads it. docs/creators/materials.md says what that leaves out.
import type { Complain } from './faults.ts';
import { afterBanner, asMap, asText, parseLlsd } from './llsd.ts';

/** A texture's id, and its KHR_texture_transform. */
export interface TextureUse {
  id: string;
  offset: [number, number];
  scale: [number, number];
  rotation: number;
}

/** Colours are linear. */
export interface MaterialAsset {
  baseColor: [number, number, number, number];
  metallic: number;
  roughness: number;
  emissive: [number, number, number];
  alphaMode: string;
  alphaCutoff: number;
  doubleSided: boolean;
  baseColorTexture?: TextureUse;
  /** Occlusion, roughness and metalness. */
  ormTexture?: TextureUse;
  normalTexture?: TextureUse;
  emissiveTexture?: TextureUse;
}

export const defaultMaterial: MaterialAsset = {
  baseColor: [1, 1, 1, 1],
  metallic: 1,
  roughness: 1,
  emissive: [0, 0, 0],
  alphaMode: 'OPAQUE',
  alphaCutoff: 0.5,
  doubleSided: false,
};

const nullId = '00000000-0000-0000-0000-000000000000';
const unit = (value: number): number => Math.min(Math.max(value, 0), 1);

/** What lies at a path such as `materials/0`, if anything. */
function at(json: unknown, path: string): unknown {
  return path.split('/').reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], json);
}

function numberOr(value: unknown, fallback: number): number {
  return typeof value === 'number' ? value : fallback;
}

function numbersOr<List extends number[]>(value: unknown, fallback: List): List {
  const fits = Array.isArray(value) && value.length === fallback.length;
  return fits && value.every((item) => typeof item === 'number') ? (value as List) : fallback;
}

/** The same JSON with null for each number that is spelled as an integer, which JSON.parse does not tell. */
function withoutIntegers(json: string): string {
  return json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) => (/^-?\d+$/.test(token) ? 'null' : token));
}

function textureUse(json: string, slot: string, complain: Complain): TextureUse | undefined {
  const gltf: unknown = JSON.parse(json);
  const source = at(gltf, `textures/${at(gltf, `materials/0/${slot}/index`)}/source`);
  const id = at(gltf, `images/${source}/uri`);
  if (typeof id !== 'string' || id === nullId) return undefined;

  const transformIn = (document: unknown): Omit<TextureUse, 'id'> => {
    const transform = at(document, `materials/0/${slot}/extensions/KHR_texture_transform`);
    return {
      offset: numbersOr(at(transform, 'offset'), [0, 0]),
      scale: numbersOr(at(transform, 'scale'), [1, 1]),
      rotation: numberOr(at(transform, 'rotation'), 0),
    };
  };
  const read = transformIn(JSON.parse(withoutIntegers(json)));
  if (JSON.stringify(read) !== JSON.stringify(transformIn(gltf))) {
    complain(`the transform of its ${slot.split('/').at(-1)} has integers, which a viewer ignores.`);
  }
  return { id, ...read };
}

function jsonOf(asset: Uint8Array): string {
  const body = afterBanner(asset);
  if (!body) throw new Error('it does not start with the line of binary LLSD');
  const envelope = asMap(parseLlsd(body).value);
  if (!['1.0', '1.1'].includes(asText(envelope.get('version'))) || envelope.get('type') !== 'GLTF 2.0') {
    throw new Error('its version or type is unknown');
  }
  return asText(envelope.get('data'));
}

/** Throws if a viewer would show its default material instead. */
export function decodeMaterial(asset: Uint8Array, complain: Complain): MaterialAsset {
  const json = jsonOf(asset);
  const gltf: unknown = JSON.parse(json);
  const material = at(gltf, 'materials/0');
  if (!at(gltf, 'asset/version') || !material) throw new Error('its glTF lacks a version or a material');

  const pbr = at(material, 'pbrMetallicRoughness');
  const baseColor = numbersOr(at(pbr, 'baseColorFactor'), defaultMaterial.baseColor);
  return {
    // It reaches the shader as a vertex colour of 8 bits a channel.
    baseColor: baseColor.map((value) => Math.round(unit(value) * 255) / 255) as typeof baseColor,
    metallic: unit(numberOr(at(pbr, 'metallicFactor'), defaultMaterial.metallic)),
    roughness: unit(numberOr(at(pbr, 'roughnessFactor'), defaultMaterial.roughness)),
    emissive: numbersOr(at(material, 'emissiveFactor'), defaultMaterial.emissive),
    alphaMode: String(at(material, 'alphaMode') ?? defaultMaterial.alphaMode),
    alphaCutoff: unit(numberOr(at(material, 'alphaCutoff'), defaultMaterial.alphaCutoff)),
    doubleSided: at(material, 'doubleSided') === true,
    baseColorTexture: textureUse(json, 'pbrMetallicRoughness/baseColorTexture', complain),
    ormTexture: textureUse(json, 'pbrMetallicRoughness/metallicRoughnessTexture', complain),
    normalTexture: textureUse(json, 'normalTexture', complain),
    emissiveTexture: textureUse(json, 'emissiveTexture', complain),
  };
}
