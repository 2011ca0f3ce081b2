// A face's texture entry, shaded as a viewer without PBR would.
import { Color, type Material, Matrix3, MeshBasicMaterial, MeshStandardMaterial, SRGBColorSpace } from 'three';
import type { Texture } from 'three';

import type { Fallback } from '../manifest.ts';

/** The plain white texture that every viewer has. */
export const whiteTextureId = '5748decc-f629-461c-9a36-a35a221fe21f';

/** With V upward and about the texture's centre, UVs are turned, then repeated, then offset. Rows run downward. */
function uvMatrix({ repeats: [u, v], offset, rotation }: Fallback): Matrix3 {
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  const placed = new Matrix3(u * cos, u * sin, offset[0] + 0.5, -v * sin, v * cos, offset[1] + 0.5, 0, 0, 1);
  return new Matrix3(1, 0, 0, 0, -1, 1, 0, 0, 1).multiply(placed).multiply(new Matrix3().makeTranslation(-0.5, -0.5));
}

/** `hasAlpha` says whether the texture has that channel. Such a viewer never draws the back of a face. */
export function legacyMaterial(look: Fallback, texture: Texture | undefined, hasAlpha: boolean): Material {
  const map = texture?.clone() ?? null;
  if (map) Object.assign(map, { colorSpace: SRGBColorSpace, matrixAutoUpdate: false, matrix: uvMatrix(look) });
  const [red, green, blue, opacity] = look.tint;
  const { alpha = 'blend', alphaCutoff = 0.5 } = look;
  // A tint that is not opaque makes a face blend, whatever its alpha mode.
  const blends = opacity < 0.999 || (hasAlpha && alpha === 'blend');
  const settings = {
    color: new Color().setRGB(red, green, blue, SRGBColorSpace),
    map,
    opacity,
    transparent: blends,
    depthWrite: !blends,
    alphaTest: alpha === 'mask' && !blends ? alphaCutoff : 0,
  };
  return look.fullbright ? new MeshBasicMaterial(settings) : new MeshStandardMaterial(settings);
}
