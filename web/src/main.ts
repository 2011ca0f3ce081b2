import type { Preview } from './preview.ts';
import { showResult } from './result/result.ts';
import { showServedPage } from './served/served.ts';

/** What `convert --report` puts in the page. Its bytes are in base64. */
interface Report extends Omit<Preview, 'source' | 'files'> {
  source: string;
  files: Record<string, string>;
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

function previewOf(report: Report): Preview {
  const files = Object.entries(report.files).map(([name, text]) => [name, fromBase64(text)] as const);
  return { ...report, source: fromBase64(report.source), files: new Map(files) };
}

const main = document.querySelector('main') ?? document.body;
const embedded = document.getElementById('report')?.textContent;
if (embedded) {
  const preview = previewOf(JSON.parse(embedded) as Report);
  document.title = `${preview.name} · meshsmith`;
  await showResult(main, preview);
} else {
  await showServedPage(main);
}
