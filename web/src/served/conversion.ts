// One preview on the region: sent, awaited and fetched.
import type { Finding, Manifest } from '../manifest.ts';
import type { Preview } from '../preview.ts';
import type { Model } from './model.ts';
import type { Choices } from './options.ts';
import { jsonOf, type Region } from './region.ts';
import { Failed, Refused } from './trouble.ts';

export interface Conversion {
  preview: Preview;
  choices: Choices;
  fetchFile(rendition: string): Promise<Blob>;
  /** Only OpenSimulator loads an archive, so it is built for that world whichever one is being previewed. */
  fetchArchive(name: 'model.oar' | 'model.iar'): Promise<Blob>;
}

interface Status {
  state: 'queued' | 'importing' | 'converting' | 'ready' | 'refused' | 'failed';
  progress: number;
  manifest: Manifest;
  refusals?: Finding[];
  warnings?: Finding[];
}

type OnProgress = (words: string, fraction?: number) => void;

const stepWords = { queued: 'Waiting for its turn…', importing: 'Importing…', converting: 'Converting…' };
const pollMilliseconds = 200;

/** A 32-bit count of pieces, the 64-bit length of each, and the pieces, of which the JSON is the first. */
function bundleOf(model: Model, choices: Choices): Blob {
  const files = [model, ...model.sideFiles];
  const head = JSON.stringify({ ...choices, files: files.map(({ path }) => path), model: model.path });
  const pieces = [new Blob([head]), ...files.map(({ content }) => content)];
  const lengths = new DataView(new ArrayBuffer(4 + 8 * pieces.length));
  lengths.setUint32(0, pieces.length, true);
  pieces.forEach(({ size }, i) => lengths.setBigUint64(4 + 8 * i, BigInt(size), true));
  return new Blob([lengths, ...pieces], { type: 'application/vnd.meshsmith.bundle' });
}

/** A browser will not read a file that has changed since it was dropped, and would report that as a lost server. */
async function checkUnchanged(model: Model): Promise<void> {
  for (const { path, content } of [model, ...model.sideFiles]) {
    await content.slice(0, 1).arrayBuffer().catch(() => {
      const message = `${path} has changed or moved since you dropped it.`;
      throw new Refused([{ code: 'file_changed', message, remedy: 'Drop it again.' }]);
    });
  }
}

async function manifestWhenReady(ask: () => Promise<Status>, onProgress: OnProgress): Promise<Manifest> {
  for (;;) {
    const { state, progress, manifest, refusals = [], warnings } = await ask();
    if (state === 'ready') return manifest;
    if (state === 'refused') throw new Refused(refusals, warnings);
    if (state === 'failed') {
      const causes = refusals.flatMap(({ message, remedy }) => [message, remedy ?? []].flat());
      throw new Failed('failed', ['The server could not finish the conversion.', ...causes].join(' '));
    }
    onProgress(stepWords[state], progress > 0 ? progress : undefined);
    await new Promise((resolve) => setTimeout(resolve, pollMilliseconds));
  }
}

function renditionsOf({ parts = [], materials = [], textures = [], model, collision }: Manifest): string[] {
  const shapes = [collision, ...parts.map((part) => part.collision)];
  const names = [...parts, ...materials, ...textures, ...shapes, model].flatMap((named) => named?.file ?? []);
  return [...new Set(names)];
}

/** The preview lives on the region until `signal` is aborted. Rejects with `Refused` or `Failed`. */
async function startPreview(
  region: Region,
  model: Model,
  choices: Choices,
  signal: AbortSignal,
  onProgress: OnProgress,
): Promise<{ manifest: Manifest; fetchFile: Conversion['fetchFile'] }> {
  await checkUnchanged(model);
  const body = bundleOf(model, choices);
  const onSent = (fraction: number): void => onProgress(`Sending ${model.path}…`, fraction);
  onSent(0);
  const { id } = await jsonOf<{ id: string }>(region.ask('previews', { method: 'POST', body, signal, onSent }));

  const path = `previews/${encodeURIComponent(id)}`;
  if (signal.aborted) void region.discard(path);
  else signal.addEventListener('abort', () => void region.discard(path));
  const manifest = await manifestWhenReady(() => jsonOf(region.ask(path, { signal })), onProgress);

  const fetchFile = (name: string): Promise<Blob> =>
    region.ask(`${path}/files/${encodeURIComponent(name)}`, { signal });
  return { manifest, fetchFile };
}

/** Converts a model on the region, and fetches all that is needed to draw it. It ends as `startPreview` does. */
export async function convert(
  region: Region,
  model: Model,
  choices: Choices,
  signal: AbortSignal,
  onProgress: OnProgress,
): Promise<Conversion> {
  const { manifest, fetchFile } = await startPreview(region, model, choices, signal, onProgress);
  const fetchArchive = async (name: string): Promise<Blob> => {
    if (choices.options.target === 'opensimulator') return fetchFile(name);
    const fetched = new AbortController();
    const retargeted = { ...choices, options: { ...choices.options, target: 'opensimulator' } };
    const ended = AbortSignal.any([signal, fetched.signal]);
    try {
      const second = await startPreview(region, model, retargeted, ended, () => undefined);
      return await second.fetchFile(name);
    } finally {
      fetched.abort();
    }
  };
  const names = renditionsOf(manifest);
  let fetched = 0;
  const fetchBytes = async (name: string): Promise<Uint8Array<ArrayBuffer>> => {
    const bytes = new Uint8Array(await (await fetchFile(name)).arrayBuffer());
    onProgress('Fetching the result…', ++fetched / (names.length + 1));
    return bytes;
  };
  onProgress('Fetching the result…', 0);
  const source = await fetchBytes('source.glb');
  const files = await Promise.all(names.map(async (name) => [name, await fetchBytes(name)] as const));

  const { skeleton } = region.capabilities.mesh.rig;
  const preview = { name: choices.name, manifest, source, files: new Map(files), skeleton };
  return { preview, choices, fetchFile, fetchArchive };
}
