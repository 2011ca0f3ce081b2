import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { parseLlsd } from '../src/decode/llsd.ts';
import { browserPath, launch, visit } from './browser.js';
import { program } from './converted.js';
import { respelled, sign, sleeve, withBlock } from './stage-models.js';
import { agreement, mount, policySkeleton, prepare, previewOf, shots } from './staging.js';

const skip = (!program && 'MESHSMITH_PROGRAM is not set') || (!browserPath && 'there is no Chromium');
const side = 160;

function assertAgree(pictures) {
  const { covered, share } = agreement(pictures);
  assert.ok(covered > 500 && share > 0.97, `${share} of ${covered} pixels agree`);
}

function assertDiffer(pictures) {
  const { covered, share } = agreement(pictures);
  assert.ok(covered > 500 && share < 0.7, `${share} of ${covered} pixels agree`);
}

function withFiles(preview, changes) {
  const changed = Object.entries(changes).map(([file, change]) => [file, change(preview.files.get(file))]);
  return { ...preview, files: new Map([...preview.files, ...changed]) };
}

function coveredColumns(pixels) {
  return new Set([...Array(side * side).keys()].filter((i) => pixels[4 * i + 3] > 64).map((i) => i % side)).size;
}

describe('the stage', { skip }, () => {
  let browser, page, complaints, textured;
  before(async () => {
    textured = previewOf(sign());
    browser = await launch();
    ({ page, complaints } = await visit(browser, 'about:blank'));
    await prepare(page, side);
  });
  after(() => browser?.close());

  test('draws a lopsided, textured model alike on both sides, without its collision proxy', async () => {
    assert.deepEqual(await mount(page, textured), []);
    const plain = await shots(page);
    assertAgree(plain);
    for (const pixels of plain) assert.equal(pixels[3], 0, 'the background is clear');
    for (const layer of ['wireframe', 'hulls', 'figure']) {
      const shown = await shots(page, { [layer]: true });
      assertAgree(shown);
      assert.ok(agreement([shown[0], plain[0]]).share < 0.97, `${layer} shows`);
    }
  });

  test('turns both sides by keys and by the pointer, and culls back faces on both', async () => {
    const [home] = await shots(page);
    await page.locator('canvas').last().press('ArrowRight');
    await page.keyboard.press('+');
    const turned = await shots(page);
    assertAgree(turned);
    assertDiffer([home, turned[0]]);

    await page.mouse.move(5, 80);
    await page.mouse.down();
    await page.mouse.move(400, 80);
    await page.mouse.up();
    assert.equal(agreement(await shots(page)).covered, 0);

    await page.evaluate(() => globalThis.stage.resetCamera());
    assert.deepEqual((await shots(page))[0], home);
  });

  test('gives a distance the size that 1080 lines and 60 degrees do', async () => {
    // Seen half a radian from its front the sign spans 4 cos 0.5 = 3.51 m, and the focal length is 935 pixels.
    for (const pixels of await shots(page, { distance: 50 })) assert.ok(Math.abs(coveredColumns(pixels) - 65.6) < 2);
  });

  const inFace = (key, change) => (mesh) =>
    withBlock(mesh, 'high_lod', (block) => change(parseLlsd(block).value[0].get(key)));
  const invertEvery = (stride) => (words) => words.forEach((byte, i) => i % stride >= stride - 2 && (words[i] = ~byte));
  const narrowed = (texture) => Uint8Array.from(texture).with(11, 60);
  const planted = {
    'a flipped V': [{ 'part-0.llmesh': inFace('TexCoord0', invertEvery(4)) }],
    'a mirrored normal': [{ 'part-0.llmesh': inFace('Normal', invertEvery(6)) }],
    'an integer transform': [{ 'material-0.llmat': (bytes) => respelled(bytes, '[2.0,3.0]', '[2,3]') }, /integers/],
    'a swapped texture': [
      {
        'texture-0.j2c': () => textured.files.get('texture-1.j2c'),
        'texture-1.j2c': () => textured.files.get('texture-0.j2c'),
      },
    ],
    'a material without its first line': [{ 'material-0.llmat': (bytes) => bytes.subarray(18) }, /default material/],
    'textures 60 pixels wide': [{ 'texture-0.j2c': narrowed, 'texture-1.j2c': narrowed }, /missing/],
  };
  for (const [fault, [changes, told = /^$/]] of Object.entries(planted)) {
    test(`shows ${fault}`, async () => {
      assert.match((await mount(page, withFiles(textured, changes))).join(), told);
      assertDiffer(await shots(page));
    });
  }

  test("shows a viewer's mesh beside the GLB that it becomes", async () => {
    assert.deepEqual(await mount(page, previewOf(textured.files.get('part-0.llmesh'), '--size', '3')), []);
    assertAgree(await shots(page));
  });

  test('poses a rig alike on both sides, and shows a wrong joint', async () => {
    const rigged = previewOf(sleeve(policySkeleton()), '--collision', 'hull');
    assert.deepEqual(await mount(page, rigged), []);
    const [rest, posed] = [await shots(page, { distance: 4 }), await shots(page, { distance: 6, pose: 'wave' })];
    assertAgree(rest);
    assertAgree(posed);
    assertDiffer([posed[1], (await shots(page, { distance: 6 }))[1]]);
    const { covered } = agreement(await shots(page, { distance: 4, hulls: true }));
    assert.ok(covered < 1.3 * agreement(rest).covered, 'the hull lies over the model');

    const misnamed = (mesh) => withBlock(mesh, 'skin', (block) => block.write('R', block.indexOf('L_UPPER_ARM')));
    await mount(page, withFiles(rigged, { 'part-0.llmesh': misnamed }));
    assertDiffer(await shots(page, { distance: 4 }));
  });

  test('logs no error, and asks for nothing', () => assert.deepEqual(complaints, []));
});
