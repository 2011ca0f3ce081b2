// usage: MESHSMITH_PROGRAM=PROGRAM node sides.mjs FOLDER MODEL...
// Draws each model on both sides of the previewer, and prints a line of JSON with how well they agree.
// Saves a screenshot of each, from the front and from behind, in FOLDER.
import { Buffer } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { argv, stdout } from 'node:process';

import { launch, visit } from '../web/tests/browser.js';
import { agreement, mount, prepare, previewOf, shots } from '../web/tests/staging.js';

const side = 384;
const [folder, ...models] = argv.slice(2);

async function turnAround(page) {
  await page.locator('canvas').first().evaluate((canvas) => {
    for (let i = 0; i < 18; ++i) canvas.dispatchEvent(new globalThis.KeyboardEvent('keydown', { key: 'ArrowLeft' }));
  });
}

async function compare(page, model) {
  const name = basename(model, '.glb');
  const preview = previewOf(readFileSync(model), '--collision', 'none');
  const faults = await mount(page, preview);
  const front = await shots(page);
  await page.screenshot({ path: join(folder, `${name}-front.png`) });
  await turnAround(page);
  const back = await shots(page);
  await page.screenshot({ path: join(folder, `${name}-back.png`) });
  const warnings = [...new Set(preview.manifest.warnings.map(({ code }) => code))];
  return { name, faults, warnings, ...agreement(front.map((pixels, i) => Buffer.concat([pixels, back[i]]))) };
}

const browser = await launch();
try {
  const { page } = await visit(browser, 'about:blank', { viewport: { width: 2 * side, height: side } });
  await prepare(page, side);
  for (const model of models) stdout.write(`${JSON.stringify(await compare(page, model))}\n`);
} finally {
  await browser.close();
}
