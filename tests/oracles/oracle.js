// Reads files with other people's code, and prints a JSON list of what it found in each.
//   node oracle.js gltf FILE...        the Khronos validator's errors
//   node oracle.js mesh FILE...        a Second Life mesh, as node-metaverse decodes it
//   node oracle.js triangles FILE...   the same, as a count for each level
//   node oracle.js material FILE...    a material asset, as node-metaverse decodes it
//   node oracle.js textureEntry FILE...   a prim's first nine faces, as node-metaverse decodes them
//   node oracle.js extraParams FILE...    a prim's mesh or sculpt map and its materials, likewise
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';

const require = createRequire(import.meta.url);

const coordinates = (vectors = []) => vectors.flatMap(({ x, y, z }) => (z === undefined ? [x, y] : [x, y, z]));

const readers = {
  async gltf(bytes) {
    const { issues } = await require('gltf-validator').validateBytes(new Uint8Array(bytes));
    return issues.messages.filter((issue) => issue.severity === 0).map((issue) => `${issue.code} ${issue.pointer}`);
  },

  async mesh(bytes) {
    const mesh = await require('@caspertech/node-metaverse').LLMesh.from(bytes);
    const describe = (face) => ({
      positions: coordinates(face.position),
      normals: coordinates(face.normal),
      uvs: coordinates(face.texCoord0),
      indices: face.triangleList ?? [],
    });
    const levels = Object.entries(mesh.lodLevels).map(([name, faces]) => [name, faces.map(describe)]);
    const points = coordinates(mesh.physicsConvex?.positions);
    const hulls = (mesh.physicsConvex?.hullList ?? []).map((size) => points.splice(0, 3 * size));
    return { ...Object.fromEntries(levels), hull: coordinates(mesh.physicsConvex?.boundingVerts), hulls };
  },

  async material(bytes) {
    const { type, version, data } = new (require('@caspertech/node-metaverse').LLGLTFMaterial)(bytes);
    return { type, version, data };
  },

  async textureEntry(bytes) {
    const entry = require('@caspertech/node-metaverse').TextureEntry.from(bytes);
    return Array.from({ length: 9 }, (_, index) => entry.faces[index] ?? entry.defaultTexture).map((face) => ({
      texture: face.textureID.toString(),
      tint: ['getRed', 'getGreen', 'getBlue', 'getAlpha'].map((get) => Math.round(255 * face.rgba[get]())),
      repeats: [face.repeatU, face.repeatV],
      offset: [face.offsetU, face.offsetV],
      fullbright: (face.material & 0x20) !== 0,
    }));
  },

  async extraParams(bytes) {
    const { sculptData, renderMaterialData } = require('@caspertech/node-metaverse').ExtraParams.from(bytes);
    const materials = (renderMaterialData?.params ?? []).map((one) => [one.textureIndex, one.textureUUID.toString()]);
    return { sculpt: sculptData.texture.toString(), type: sculptData.type, materials };
  },

  async triangles(bytes) {
    const { lodLevels } = await require('@caspertech/node-metaverse').LLMesh.from(bytes);
    const count = (faces) => faces.reduce((sum, face) => sum + (face.triangleList?.length ?? 0) / 3, 0);
    return Object.fromEntries(Object.entries(lodLevels).map(([name, faces]) => [name, count(faces)]));
  },
};

const [kind, ...files] = process.argv.slice(2);
const results = [];
for (const file of files) results.push(await readers[kind](readFileSync(file)));
process.stdout.write(JSON.stringify(results));
