// From what the user dropped or chose to a flat list of files.
import { checkAllowance, type DroppedFile, isClutter } from './files.ts';
import type { Capabilities } from './region.ts';
import { refuse } from './trouble.ts';
import { isZip, unzip } from './unzip.ts';

export type Dropped = File | FileSystemDirectoryEntry;

/** A region that imports nothing takes one file, which may be picked from among others. */
const mostFilesToChooseFrom = 1000;

async function* entriesOf(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    yield* batch;
  }
}

async function* filesUnder(folder: FileSystemDirectoryEntry): AsyncGenerator<DroppedFile> {
  for await (const entry of entriesOf(folder)) {
    if (isClutter(entry.name)) continue;
    if (entry.isDirectory) {
      yield* filesUnder(entry as FileSystemDirectoryEntry);
    } else {
      const file = entry as FileSystemFileEntry;
      const content = await new Promise<File>((resolve, reject) => file.file(resolve, reject));
      yield { path: entry.fullPath.slice(1), content };
    }
  }
}

/** Opens folders and zips. A zip inside a zip stays shut. */
export async function gather(
  dropped: readonly Dropped[],
  { webImport, maxBytes, maxFiles }: Capabilities['preview'],
  signal: AbortSignal,
): Promise<DroppedFile[]> {
  const allowance = { maxBytes, maxFiles: webImport ? maxFiles : mostFilesToChooseFrom };
  const files = new Map<string, DroppedFile>();
  let unzippedBytes = 0;
  const add = (file: DroppedFile): void => {
    if (files.has(file.path))
      refuse('file_repeated', `Two of the files are named ${file.path}.`, 'Drop one model or zip at a time.');
    files.set(file.path, file);
    checkAllowance('What you dropped', files.size, unzippedBytes, allowance);
  };

  for (const item of dropped) {
    for await (const file of item instanceof File ? [{ path: item.name, content: item }] : filesUnder(item)) {
      signal.throwIfAborted();
      if (!(await isZip(file))) {
        add(file);
        continue;
      }
      for (const inner of await unzip(file, allowance, signal)) {
        unzippedBytes += inner.content.size;
        add(inner);
      }
    }
  }
  return [...files.values()];
}
