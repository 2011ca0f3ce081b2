import { CubeTexture, DataTexture, DataUtils, DirectionalLight, HalfFloatType, MathUtils } from 'three';
import { PMREMGenerator, RGBAFormat, Scene, Vector3 } from 'three';

const towardsSun = new Vector3(0.7, -0.25, 0.8).normalize();
const softLights = [towardsSun, new Vector3(-0.6, 0.7, 0.35).normalize()];

/** Where a point of each face lies, in OpenGL's order. three.js mirrors X in a cube that it did not draw. */
const cubeFaces: ((u: number, v: number) => Vector3)[] = [
  (u, v) => new Vector3(-1, -v, -u),
  (u, v) => new Vector3(1, -v, u),
  (u, v) => new Vector3(-u, 1, v),
  (u, v) => new Vector3(-u, -1, -v),
  (u, v) => new Vector3(-u, -v, 1),
  (u, v) => new Vector3(u, -v, -1),
];

/** A grey sky over darker ground, with two soft lights, as a surface of that roughness reflects them. */
function radiance(direction: Vector3, roughness: number): number {
  const blur = Math.min(2 * roughness ** 4, 0.45);
  const horizon = Math.sqrt(0.04 + 3 * blur);
  const sky = MathUtils.lerp(0.22, 0.62, MathUtils.smoothstep(direction.z, -horizon, horizon));
  // Each light is a spherical Gaussian, which keeps its energy as it spreads.
  const spread = 0.05 + blur;
  return softLights.reduce((sum, light) => sum + (0.13 / spread) * Math.exp((direction.dot(light) - 1) / spread), sky);
}

function cubeOf(side: number, roughness: number): CubeTexture {
  const across = (texel: number): number => (2 * texel + 1) / side - 1;
  const faces = cubeFaces.map((pointAt) => {
    const texels = new Uint16Array(4 * side * side);
    for (let i = 0; i < side * side; ++i) {
      const direction = pointAt(across(i % side), across(Math.floor(i / side))).normalize();
      texels.fill(DataUtils.toHalfFloat(radiance(direction, roughness)), 4 * i, 4 * i + 4);
    }
    return new DataTexture(texels, side, side, RGBAFormat, HalfFloatType);
  });
  return new CubeTexture(faces);
}

/** Blurred here for each roughness, since three.js takes seconds to do that where there is no GPU. */
function environment(): CubeTexture {
  const [side, roughest] = [64, 3];
  const level = (lod: number): CubeTexture =>
    cubeOf(side >> lod, PMREMGenerator.lodToRoughness(Math.min(lod, roughest), roughest));
  // three.js takes this list to start at level 1 when it uploads, but at level 0 when it counts, so one is spare.
  const mipmaps = Array.from({ length: roughest + 1 }, (_, i) => level(i + 1));
  const settings = { mipmaps, type: HalfFloatType, generateMipmaps: false, isPMREMTexture: true, needsUpdate: true };
  return Object.assign(level(0), settings);
}

/** Colourless light, so that a difference between the sides is the model's. */
export function litScene(): Scene {
  const sun = new DirectionalLight(0xffffff, 1.4);
  sun.position.copy(towardsSun);
  const scene = new Scene().add(sun);
  scene.environment = environment();
  return scene;
}
