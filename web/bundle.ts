// usage: node bundle.ts FOLDER
// Writes the previewer as one page that loads nothing, page.html, and the same as C++, page.cpp.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { buildSync } from 'esbuild';

const here = import.meta.dirname;

function bundled(entry: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [join(here, 'src', entry)],
    bundle: true,
    minify: true,
    write: false,
    format: 'esm',
    target: 'es2022',
    legalComments: 'eof',
    loader: { '.wasm': 'binary' },
  });
  return outputFiles.map((file) => file.text).join('');
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** Every report carries a copy of these packages, so it carries their licences. */
function licences(): string {
  const files = ['three/LICENSE', 'fflate/LICENSE', 'pdfjs-dist/LICENSE', 'pdfjs-dist/wasm/LICENSE_OPENJPEG'];
  return files.map((file) => `${file}\n\n${readFileSync(join(here, 'node_modules', file), 'utf8')}`).join('\n');
}

const script = bundled('main.ts');
const style = bundled('style.css');
const policy = [
  "default-src 'none'",
  `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
  `style-src ${hashOf(style)}`,
  'img-src blob: data:',
  "connect-src 'self' blob: data:",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');
const parts: Record<string, string> = { policy, style, script, licences: licences() };
const page = readFileSync(join(here, 'src/page.html'), 'utf8').replace(
  /\{\{(\w+)\}\}/g,
  (_, name: string) => parts[name] ?? '',
);

const folder = process.argv[2] ?? '.';
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'page.html'), page);
writeFileSync(
  join(folder, 'page.cpp'),
  `#include "export/page.hpp"

std::string_view meshsmith::preview::page() {
    static constexpr char text[] = R"meshsmith(${page})meshsmith";
    return {text, sizeof(text) - 1};
}
`,
);
