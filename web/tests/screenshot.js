// usage: MESHSMITH_PROGRAM=build/meshsmith node web/tests/screenshot.js
// Makes docs/images/preview.png again: the report of the example, with the viewer at its medium level.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { launch, visit } from './browser.js';
import { convert, gatehouse } from './converted.js';

const report = pathToFileURL(join(convert(gatehouse, '--report').folder, 'report.html'));
const browser = await launch();
try {
  const { page, complaints } = await visit(browser, report.href, { viewport: { width: 1280, height: 840 } });
  await page.waitForSelector('.result[data-ready=drawn]', { timeout: 120_000 });
  await page.getByLabel('Wireframe').dispatchEvent('click');
  await page.getByRole('button', { name: 'Medium' }).dispatchEvent('click');
  await page.waitForSelector('.pictures[aria-busy=false]');
  if (complaints.length > 0) throw new Error(complaints.join('\n'));
  const { y, height } = await page.locator('.distance').boundingBox();
  const clip = { x: 0, y: 0, width: 1280, height: y + height + 16 };
  await page.screenshot({ path: join(import.meta.dirname, '../../docs/images/preview.png'), clip });
} finally {
  await browser.close();
}
