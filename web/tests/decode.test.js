import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { before, describe, test } from 'node:test';
import { runInThisContext } from 'node:vm';

import { parseLlsd } from '../src/decode/llsd.ts';
import { decodeMaterial } from '../src/decode/material.ts';
import { decodeMesh } from '../src/decode/mesh.ts';
import { program } from './converted.js';
import { quarters, respelled, sign, sleeve, withBlock } from './stage-models.js';
import { bundled, policySkeleton, previewOf } from './staging.js';

// Node.js cannot import WebAssembly as bytes.
const { decodeTexture } = runInThisContext(`${bundled(['decode/texture.ts'], 'decoding')}; decoding`);

const rounded = (values) => [...values].map((value) => Math.round(value * 1000) / 1000 + 0);
const vertex = (values, i, size) => rounded(values.subarray(size * i, size * (i + 1)));

test('LLSD keeps the first of two keys, reads quoted text, and refuses what is cut short or too deep', () => {
  const bytes = Buffer.from("{\0\0\0\x02k\0\0\0\x01a[\0\0\0\x03i\xff\xff\xff\xfe'x\\'y'1]'a'!}rest", 'latin1');
  const end = bytes.length - 4;
  assert.deepEqual(parseLlsd(bytes), { value: new Map([['a', [-2, "x'y", true]]]), end });
  for (let length = 0; length < end; ++length) assert.throws(() => parseLlsd(bytes.subarray(0, length)), /ends early/);
  assert.throws(() => parseLlsd(Buffer.from('[\0\0\0\x01'.repeat(200))), /nests too deeply/);
});

describe("the program's output", { skip: !program && 'MESHSMITH_PROGRAM is not set' }, () => {
  let manifest, mesh, material, textureOf;
  before(() => {
    const preview = previewOf(sign());
    manifest = preview.manifest;
    [mesh, material] = [manifest.parts[0], manifest.materials[0]].map(({ file }) => preview.files.get(file));
    textureOf = (use) => preview.files.get(manifest.textures.find(({ id }) => id === use.id).file);
  });

  test('a mesh is in the unit box, with V upward and normals stretched by its extent', () => {
    const { levels, skin } = decodeMesh(mesh, assert.fail);
    const [{ positions, normals, uvs, normalizedScale }] = levels.high;
    const corners = [0, 1, 2, 3].map((i) => [vertex(uvs, i, 2).join(), vertex(positions, i, 3)]);
    assert.deepEqual(Object.fromEntries(corners), {
      '0,0': [0.5, -0.5, -0.5],
      '1,0': [0.5, 0.5, -0.5],
      '1,1': [-0.5, 0.25, 0.5],
      '0,1': [-0.5, -0.5, 0.5],
    });
    assert.deepEqual(normalizedScale, [0.5, 4, 2]);
    // (0.64, 0.48, 0.6) times that, made a unit long.
    assert.deepEqual(vertex(normals, 0, 3), [0.14, 0.84, 0.525]);
    assert.equal(skin, undefined);
    for (const [level, { triangles }] of Object.entries(manifest.parts[0].lods)) {
      assert.equal(levels[level][0]?.indices.length ?? 0, 3 * triangles);
    }
  });

  test('a damaged face or level is told and left out, and an absent level takes the one below', () => {
    const faults = [];
    const wild = withBlock(mesh, 'high_lod', (block) => parseLlsd(block).value[0].get('TriangleList').fill(9));
    assert.deepEqual(decodeMesh(wild, (fault) => faults.push(fault)).levels.high, [null]);
    assert.deepEqual(decodeMesh(wild.subarray(0, -1), (fault) => faults.push(fault)).levels.high, []);
    assert.deepEqual(faults, [
      'high level, face 0: an index is past its vertices, so it is left out.',
      'high level: it lies outside the file, so it is left out.',
    ]);
    const { levels } = decodeMesh(respelled(mesh, 'medium_lod', 'unknown'), assert.fail);
    assert.equal(levels.medium, levels.low);
  });

  test('a skin has its bind shape, and each vertex its joints and weights', () => {
    const { files } = previewOf(sleeve(policySkeleton()), '--collision', 'none');
    const { levels, skin } = decodeMesh(files.get('part-0.llmesh'), assert.fail);
    const { joints, weights } = levels.high[0].influences;
    const influencesOf = (i) => [0, 1].map((n) => `${skin.joints[joints[4 * i + n]].name} ${vertex(weights, i, 4)[n]}`);
    const all = new Set(Array.from({ length: joints.length / 4 }, (_, i) => influencesOf(i).join(', ')));
    assert.deepEqual([...all].sort(), [
      'L_UPPER_ARM 0.75, mShoulderLeft 0.25',
      'mElbowLeft 0.75, L_UPPER_ARM 0.25',
      'mWristLeft 0.75, mElbowLeft 0.25',
    ]);
    // The sleeve is 0.2 m high, and the volume rests 0.01 m above the bones.
    assert.deepEqual(rounded([skin.bindShape[10]]), [0.21]);
  });

  test('a material has its colour in 8 bits, and loses a transform that is spelled in integers', () => {
    const read = decodeMaterial(material, assert.fail);
    assert.deepEqual(read.baseColor, [1, 224 / 255, 191 / 255, 1]);
    assert.deepEqual([read.metallic, read.roughness, read.alphaMode, read.doubleSided], [0, 1, 'BLEND', false]);
    assert.deepEqual([read.baseColorTexture.scale, read.baseColorTexture.offset], [[2, 3], [0.25, 0.125]]);

    const faults = [];
    const { baseColorTexture } = decodeMaterial(respelled(material, '[2.0,3.0]', '[2,3.0]'), (it) => faults.push(it));
    assert.deepEqual([baseColorTexture.scale, baseColorTexture.offset], [[1, 1], [0.25, 0.125]]);
    assert.match(faults[0], /baseColorTexture has integers/);
    assert.throws(() => decodeMaterial(material.subarray(18), assert.fail), /line of binary LLSD/);
  });

  test('textures of four and three channels come back exactly, top row first', async () => {
    const { baseColorTexture, normalTexture } = decodeMaterial(material, assert.fail);
    const { width, height, pixels } = await decodeTexture(textureOf(baseColorTexture));
    assert.deepEqual([width, height], [64, 32]);
    assert.deepEqual([...pixels], Array.from({ length: 64 * 32 }, (_, i) => quarters(i % 64, i >> 6)).flat());
    assert.deepEqual([...(await decodeTexture(textureOf(normalTexture))).pixels.subarray(0, 4)], [189, 209, 204, 255]);
  });

  test('a texture that a viewer would mark as missing is refused', async () => {
    const bytes = textureOf(decodeMaterial(material, assert.fail).baseColorTexture);
    const changed = (at, value) => Uint8Array.from(bytes).with(at, value);
    await assert.rejects(decodeTexture(changed(11, 60)), /60 by 32 pixels/);
    await assert.rejects(decodeTexture(changed(27, 32)), /several tiles/);
    await assert.rejects(decodeTexture(changed(bytes.indexOf('ff52', 0, 'hex') + 9, 4)), /wavelet levels/);
    await assert.rejects(decodeTexture(bytes.subarray(2)), /not a raw JPEG 2000/);
  });
});
