// Finds the model among the dropped files, and says whether this region would take it.
import { baseName, checkAllowance, type DroppedFile, mebibytes } from './files.ts';
import type { Capabilities } from './region.ts';
import { refuse } from './trouble.ts';

type Format = 'GLB' | 'VRM' | 'glTF' | 'FBX' | 'OBJ' | 'DAE' | 'STL' | 'PLY' | 'unknown';

export interface Model extends DroppedFile {
  format: Format;
  /** What it may refer to. */
  sideFiles: DroppedFile[];
}

const signatures: [Format, RegExp][] = [
  ['VRM', /^glTF[^]*"(VRM|VRMC_vrm)"/],
  ['GLB', /^glTF[^ -~]/],
  ['FBX', /^(Kaydara FBX Binary|\s*; FBX)/],
  ['DAE', /^\s*<[^]*<COLLADA/],
  ['glTF', /^\s*\{[^]*"(accessors|bufferViews)"\s*:/],
  ['STL', /^\s*solid\b[^]*\bfacet\b/i],
  ['PLY', /^ply\s+format\s/],
  ['OBJ', /^[ \t]*v([ \t]+[-+.\d][-+.\deE]*){3}/m],
];
const endings: Format[] = ['glTF', 'FBX', 'OBJ', 'DAE', 'STL', 'PLY'];

/** By its start, or else by its name. The region has the last word. */
async function formatOf({ path, content }: DroppedFile): Promise<Format> {
  const start = await content.slice(0, 16_384).arrayBuffer();
  const isBinaryStl = start.byteLength > 84 && content.size === 84 + 50 * new DataView(start).getUint32(80, true);
  if (isBinaryStl) return 'STL';
  const text = new TextDecoder().decode(start);
  const byContent = signatures.find(([, signature]) => signature.test(text))?.[0];
  return byContent ?? endings.find((ending) => path.toLowerCase().endsWith(`.${ending.toLowerCase()}`)) ?? 'unknown';
}

/** Few GLBs do, and the rest need not be sent with all that lay beside them. */
async function namesOtherFiles(glb: Blob): Promise<boolean> {
  const header = await glb.slice(0, 20).arrayBuffer();
  const length = header.byteLength < 20 ? 0 : new DataView(header).getUint32(12, true);
  return /"uri"\s*:\s*"(?!data:)/.test(await glb.slice(20, 20 + length).text());
}

export function acceptedFormats({ preview }: Capabilities): string {
  return preview.webImport ? 'GLB, glTF, VRM, FBX, OBJ, DAE, STL or PLY' : 'GLB';
}

/** At least one, in the order of their paths. */
export async function modelsAmong(files: readonly DroppedFile[], capabilities: Capabilities): Promise<Model[]> {
  const known = await Promise.all(files.map(async (file) => ({ ...file, format: await formatOf(file) })));
  const others = known.filter(({ format }) => format === 'unknown');
  const needsOthers = async ({ format, content }: Omit<Model, 'sideFiles'>): Promise<boolean> =>
    format !== 'GLB' || (capabilities.preview.webImport && (await namesOtherFiles(content)));
  const models = await Promise.all(
    known
      .filter(({ format }) => format !== 'unknown')
      .map(async (model) => ({ ...model, sideFiles: (await needsOthers(model)) ? others : [] })),
  );
  if (models.length > 0) return models.sort((a, b) => a.path.localeCompare(b.path));

  // The importer knows more formats than the page does, and how to export from those that it cannot read.
  const only = others.length === 1 ? others[0] : undefined;
  if (only && capabilities.preview.webImport) return [{ ...only, sideFiles: [] }];
  refuse(
    'no_model',
    only ? `${only.path} is not a model that this page can read.` : 'There is no model in what you dropped.',
    `Export the model as ${acceptedFormats(capabilities)}, and drop that.`,
  );
}

/** Refuses what the region would, so that it need not be sent. */
export function checkModel({ path, content, format, sideFiles }: Model, { limits, preview }: Capabilities): void {
  if (format !== 'GLB' && !preview.webImport) {
    refuse(
      'import_disabled',
      `This server does not import ${format} files. It takes only GLB.`,
      'Make a GLB with “meshsmith import FILE -o OUT.glb”, or start the server with “serve --web-import”.',
      path,
    );
  }
  if (format === 'GLB' && content.size > limits.maxFileBytes) {
    refuse(
      'file_too_large',
      `${path} is ${mebibytes(content.size)}, and this region takes up to ${mebibytes(limits.maxFileBytes)}.`,
      'Make its textures smaller. meshsmith import FILE -o OUT.glb does that for you.',
    );
  }
  const bytes = sideFiles.reduce((sum, file) => sum + file.content.size, content.size);
  checkAllowance('What you dropped', sideFiles.length + 1, bytes, preview);
}

export function defaultName({ path }: Model): string {
  return baseName(path).replace(/(?<=.)\.[^.]*$/, '');
}
