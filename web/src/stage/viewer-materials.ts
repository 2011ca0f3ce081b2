// Material assets and their textures, shaded by a viewer's rules.
import { Color, DataTexture, DoubleSide, FrontSide, Matrix3, MeshStandardMaterial, type Texture } from 'three';
import { LinearFilter, LinearMipmapLinearFilter, NoColorSpace, RepeatWrapping, SRGBColorSpace } from 'three';

import { type Complain, within } from '../decode/faults.ts';
import { decodeMaterial, defaultMaterial, type MaterialAsset, type TextureUse } from '../decode/material.ts';
import { decodeTexture, type Picture } from '../decode/texture.ts';
import { messageOf } from '../errors.ts';
import type { Named } from '../manifest.ts';
import type { Preview } from '../preview.ts';

type Materials = ReadonlyMap<string, MeshStandardMaterial>;
type Textures = ReadonlyMap<string, Texture>;

const missingColour: Picture = { width: 1, height: 1, pixels: new Uint8Array([128, 128, 128, 255]) };

/** A viewer asks for an asset by its id. */
function fileOf(id: string, assets: readonly Named[] = []): string {
  return assets.find((asset) => asset.id === id)?.file ?? id;
}

function bytesOf(file: string, { files }: Preview): Uint8Array {
  const bytes = files.get(file);
  if (!bytes) throw new Error('there is no such asset');
  return bytes;
}

function repeating({ pixels, width, height }: Picture): Texture {
  const texture = new DataTexture(pixels, width, height);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}

/** The mesh's V runs upward. A viewer turns it back, and then transforms it as glTF does. */
function uvMatrix({ offset, scale: [u, v], rotation }: TextureUse): Matrix3 {
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  const transform = new Matrix3(u * cos, v * sin, offset[0], -u * sin, v * cos, offset[1], 0, 0, 1);
  return transform.multiply(new Matrix3(1, 0, 0, 0, -1, 1, 0, 0, 1));
}

function shaded(asset: MaterialAsset, textures: Textures): MeshStandardMaterial {
  function map(use: TextureUse | undefined, isColour: boolean, missing?: Texture): Texture | null {
    const texture = use && (textures.get(use.id) ?? missing)?.clone();
    if (!texture) return null;
    texture.colorSpace = isColour ? SRGBColorSpace : NoColorSpace;
    texture.matrixAutoUpdate = false;
    texture.matrix = uvMatrix(use);
    return texture;
  }
  const [red, green, blue, alpha] = asset.baseColor;
  const orm = map(asset.ormTexture, false);
  return new MeshStandardMaterial({
    color: new Color(red, green, blue),
    opacity: alpha,
    map: map(asset.baseColorTexture, true, repeating(missingColour)),
    metalness: asset.metallic,
    roughness: asset.roughness,
    aoMap: orm,
    roughnessMap: orm,
    metalnessMap: orm,
    normalMap: map(asset.normalTexture, false),
    emissive: new Color(...asset.emissive),
    emissiveMap: map(asset.emissiveTexture, true),
    transparent: asset.alphaMode === 'BLEND',
    depthWrite: asset.alphaMode !== 'BLEND',
    alphaTest: asset.alphaMode === 'MASK' ? asset.alphaCutoff : 0,
    side: asset.doubleSided ? DoubleSide : FrontSide,
  });
}

function readMaterial(preview: Preview, id: string, complain: Complain): MaterialAsset {
  const name = fileOf(id, preview.manifest.materials);
  try {
    return decodeMaterial(bytesOf(name, preview), within(name, complain));
  } catch (error) {
    complain(`${name}: ${messageOf(error)}, so a viewer shows its default material.`);
    return defaultMaterial;
  }
}

async function readTextures(preview: Preview, assets: MaterialAsset[], complain: Complain): Promise<Textures> {
  const uses = assets.flatMap((it) => [it.baseColorTexture, it.ormTexture, it.normalTexture, it.emissiveTexture]);
  const textures = new Map<string, Texture>();
  for (const id of new Set(uses.flatMap((use) => use?.id ?? []))) {
    const name = fileOf(id, preview.manifest.textures);
    try {
      textures.set(id, repeating(await decodeTexture(bytesOf(name, preview))));
    } catch (error) {
      complain(`${name}: ${messageOf(error)}, so a viewer shows the texture as missing.`);
    }
    // Decoding blocks the page, so let it answer between textures.
    await new Promise((resolve) => setTimeout(resolve));
  }
  return textures;
}

/** For a face that names no material. */
export function plainMaterial(): MeshStandardMaterial {
  return shaded({ ...defaultMaterial, metallic: 0 }, new Map());
}

/** The material of every id that a face names. */
export async function viewerMaterials(preview: Preview, complain: Complain): Promise<Materials> {
  const ids = new Set(preview.manifest.parts?.flatMap((part) => part.faces.map((face) => face.material)));
  const assets = new Map([...ids].map((id) => [id, readMaterial(preview, id, complain)]));
  const textures = await readTextures(preview, [...assets.values()], complain);
  return new Map([...assets].map(([id, asset]) => [id, shaded(asset, textures)]));
}
