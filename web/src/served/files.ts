import { refuse } from './trouble.ts';

export interface DroppedFile {
  /** Relative, with forward slashes. */
  path: string;
  content: Blob;
}

export interface Allowance {
  maxBytes: number;
  maxFiles: number;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** What an operating system leaves among a user's files. */
export function isClutter(path: string): boolean {
  return path.split('/').some((step) => step === '__MACOSX' || /^\.[^.]/.test(step));
}

export function mebibytes(bytes: number): string {
  return `${(Math.ceil((bytes / 2 ** 20) * 10) / 10).toLocaleString('en')} MiB`;
}

export function checkAllowance(what: string, files: number, bytes: number, { maxBytes, maxFiles }: Allowance): void {
  const remedy = 'Give only the model and the files that it uses, or run meshsmith import on your own machine.';
  if (files > maxFiles) refuse('too_many_files', `${what} has more than the ${maxFiles} files allowed here.`, remedy);
  if (bytes > maxBytes)
    refuse('file_too_large', `${what} holds more than the ${mebibytes(maxBytes)} allowed here.`, remedy);
}
