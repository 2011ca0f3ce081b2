import { Unzip, UnzipInflate, unzipSync } from 'fflate';

import { type Allowance, checkAllowance, type DroppedFile, isClutter } from './files.ts';
import { refuse, Refused } from './trouble.ts';

/** Deflate grows at most a thousandfold, so this bounds how far the output can pass the allowance. */
const bytesAtOnce = 16_384;

function pathOf(name: string): string {
  return name.split(/[\\/]/).filter((step) => step !== '' && step !== '.').join('/');
}

function isWanted(name: string): boolean {
  return !/[\\/]$/.test(name) && !isClutter(pathOf(name));
}

/** The size that the archive's directory gives for each wanted file. */
function declaredSizes(archive: Uint8Array): Map<string, number> {
  const sizes = new Map<string, number>();
  unzipSync(archive, {
    filter({ name, originalSize }) {
      if (isWanted(name)) sizes.set(pathOf(name), originalSize);
      return false;
    },
  });
  return sizes;
}

/** Counts what really comes out, since the declared sizes may lie. */
async function inflate(archive: Uint8Array, check: (files: number, bytes: number) => void): Promise<DroppedFile[]> {
  const files: DroppedFile[] = [];
  let bytes = 0;
  let fault: Error | null = null;
  const reader = new Unzip((entry) => {
    if (!isWanted(entry.name)) return;
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    entry.ondata = (error, piece, isLast) => {
      fault ??= error;
      if (error) return;
      bytes += piece.length;
      pieces.push(piece.slice());
      if (isLast) files.push({ path: pathOf(entry.name), content: new Blob(pieces) });
    };
    entry.start();
  });
  reader.register(UnzipInflate);

  let lastPause = performance.now();
  for (let at = 0; at < archive.length; at += bytesAtOnce) {
    reader.push(archive.subarray(at, at + bytesAtOnce), at + bytesAtOnce >= archive.length);
    check(files.length, bytes);
    if (fault) throw fault;
    if (performance.now() - lastPause < 50) continue;
    await new Promise((resolve) => setTimeout(resolve));  // Lets the page draw, and Cancel be pressed.
    lastPause = performance.now();
  }
  return files;
}

export async function isZip({ content }: DroppedFile): Promise<boolean> {
  return ['PK\x03\x04', 'PK\x05\x06'].includes(await content.slice(0, 4).text());
}

/** The files of a zip, as if it were unpacked where it lies. */
export async function unzip(zip: DroppedFile, allowance: Allowance, signal: AbortSignal): Promise<DroppedFile[]> {
  const check = (files: number, bytes: number): void => {
    signal.throwIfAborted();
    checkAllowance(zip.path, files, bytes, allowance);
  };
  check(0, zip.content.size);
  const archive = new Uint8Array(await zip.content.arrayBuffer());
  try {
    const sizes = declaredSizes(archive);
    const files = await inflate(archive, check);
    if (files.length !== sizes.size || files.some(({ path, content }) => sizes.get(path) !== content.size))
      throw new Error('Its files differ from its directory.');
    const folder = zip.path.slice(0, zip.path.lastIndexOf('/') + 1);
    return files.map(({ path, content }) => ({ path: folder + path, content }));
  } catch (trouble) {
    if (trouble instanceof Refused || signal.aborted) throw trouble;
    refuse(
      'zip_unreadable',
      `${zip.path} is damaged, has a password, or is compressed by a method other than Deflate.`,
      'Unzip it yourself, and drop its folder.',
    );
  }
}
