// The stage alone in a page, for its tests and for the benchmark that compares its two sides.
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { buildSync } from 'esbuild';

import { convert, program, saved } from './converted.js';

/** Modules of web/src as one script, whose exports are the global `name`. */
export function bundled(modules, name) {
  const contents = modules.map((module) => `export * from './${module}';`).join('');
  return buildSync({
    stdin: { contents, resolveDir: join(import.meta.dirname, '../src') },
    bundle: true,
    write: false,
    target: 'es2022',
    globalName: name,
    loader: { '.wasm': 'binary' },
    logLevel: 'error',
  }).outputFiles[0].text;
}

export function policySkeleton() {
  return JSON.parse(execFileSync(program, ['policy'])).rig.skeleton;
}

/** Converts `source`, which is bytes, to a `Preview`. Throws if it is refused. */
export function previewOf(source, ...flags) {
  const { manifest, files } = convert(saved(source), ...flags);
  const buffers = [...files].map(([name, bytes]) => [name, Buffer.from(bytes)]);
  return { name: 'model', manifest, source, files: new Map(buffers), skeleton: policySkeleton() };
}

/** Puts the stage's code in a page, with two empty squares of `side` pixels. */
export async function prepare(page, side) {
  const square = `<div style="width: ${side}px; height: ${side}px; float: left"></div>`;
  await page.setContent(`<body style="margin: 0">${square}${square}</body>`);
  await page.addScriptTag({ content: bundled(['stage/stage.ts'], 'staging') });
}

/** Replaces what the page shows, and returns the stage's faults. */
export function mount(page, preview) {
  const base64 = (bytes) => Buffer.from(bytes).toString('base64');
  const files = [...preview.files].map(([name, bytes]) => [name, base64(bytes)]);
  return page.evaluate(
    async (sent) => {
      const { atob, document, staging } = globalThis;
      const bytesOf = (text) => Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
      const files = new Map(sent.files.map(([name, text]) => [name, bytesOf(text)]));
      const [modern, viewer] = document.querySelectorAll('div');
      globalThis.stage?.dispose();
      globalThis.stage = await staging.createStage(modern, viewer, { ...sent, source: bytesOf(sent.source), files });
      return globalThis.stage.faults;
    },
    { ...preview, source: base64(preview.source), files },
  );
}

/** Shows a view, by default without the figure, and returns the RGBA of the modern side and the viewer's. */
export async function shots(page, view = {}) {
  const sides = await page.evaluate(async (view) => {
    const { btoa, document, stage, staging } = globalThis;
    await stage.show({ ...staging.defaultView, figure: false, ...view });
    return [...document.querySelectorAll('canvas')].map((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(''));
    });
  }, view);
  return sides.map((text) => Buffer.from(text, 'base64'));
}

/** The most that a channel may differ by, of 255, in pixels that agree. */
const tolerance = 16;

/**
 * Over the pixels that either picture covers: how many they are, the `share` that agree, and the `mean` of their
 * largest difference in alpha or in a colour multiplied by it.
 */
export function agreement([a, b]) {
  let [covered, agreeing, sum] = [0, 0, 0];
  for (let i = 0; i < a.length; i += 4) {
    if (a[i + 3] === 0 && b[i + 3] === 0) continue;
    const colours = [i, i + 1, i + 2].map((at) => Math.abs(a[at] * a[i + 3] - b[at] * b[i + 3]) / 255);
    const difference = Math.max(...colours, Math.abs(a[i + 3] - b[i + 3]));
    covered += 1;
    agreeing += difference <= tolerance;
    sum += difference;
  }
  return { covered, share: agreeing / covered, mean: sum / covered };
}
