import { element } from '../dom.ts';
import { messageOf } from '../errors.ts';
import type { Manifest } from '../manifest.ts';
import type { Preview } from '../preview.ts';
import { type CollisionTriangles, collisionTriangles } from '../rules/collision-triangles.ts';
import { countsPrims, landImpactAt, largestSize } from '../rules/cost.ts';
import { primsOf } from '../rules/parts.ts';
import { plot, type Sample, weights } from './plot.ts';
import { note, row, section, table } from './widgets.ts';
import { counted, figure, metres } from './words.ts';

const weightNames = { total: 'Total', streaming: 'Streaming', physics: 'Physics', server: 'Server' };

function weightText(sample: Sample, weight: (typeof weights)[number]): string {
  return figure(sample[weight], weight === 'total' ? 0 : 2);
}

function legend(present: Sample): HTMLElement {
  const items = weights.map((weight) =>
    element('li', { class: weight }, `${weightNames[weight]} `, element('strong', {}, weightText(present, weight))),
  );
  return element('ul', { class: 'legend' }, ...items);
}

function sizeTable(samples: readonly Sample[], present: Sample): HTMLElement {
  const rows = [...samples.filter(({ size }) => metres(size) !== metres(present.size)), present]
    .sort((a, b) => a.size - b.size)
    .map((sample) => {
      const made = row(metres(sample.size), ...weights.map((weight) => weightText(sample, weight)));
      made.ariaCurrent = `${sample === present}`;
      return made;
    });
  const list = table('Land impact by size', ['Size', ...weights.map((weight) => weightNames[weight])], rows);
  return element('details', {}, element('summary', {}, 'Show as a table'), list);
}

function bySize(manifest: Manifest, present: Sample, triangles: CollisionTriangles): Element[] {
  if (primsOf(manifest).length === 0) return [];
  const at = (size: number): Sample => ({ size, ...landImpactAt(manifest, size, triangles) });
  const [steps, smallest, largest] = [64, Math.min(0.1, present.size), largestSize(manifest)];
  const curve = Array.from({ length: steps }, (_, i) => smallest * (largest / smallest) ** (i / steps));
  const sizes = [...curve, present.size, largest].sort((a, b) => a - b);
  const listed = Array.from({ length: 13 }, (_, i) => 2 ** (i - 2)).filter((size) => size <= 1.0001 * largest);
  return [plot(sizes.map(at), present), sizeTable(listed.map(at), present)];
}

function primCountSection(manifest: Manifest): HTMLElement {
  const prims = element('strong', {}, counted(primsOf(manifest).length, 'prim'));
  const rule = 'OpenSimulator’s parcels count prims. Levels of detail and collision cost nothing there.';
  return section('prim-count', 'Cost', element('p', {}, 'The model counts as ', prims, ' on a parcel.'), note(rule));
}

export async function costSection(preview: Preview): Promise<HTMLElement> {
  const { manifest } = preview;
  if (countsPrims(manifest)) return primCountSection(manifest);
  const present = { size: Math.max(...manifest.scale), ...manifest.landImpact };
  const drawn = await collisionTriangles(preview).then(
    (triangles) => bySize(manifest, present, triangles),
    (error: unknown) => [note(`Other sizes cannot be priced. ${messageOf(error)}`)],
  );
  const rule =
    'These are the same prims, resized together. The total is the largest of the three weights, of which physics and ' +
    'server are estimates.';
  const worn = manifest.rig ? ' It applies when the model is rezzed, not worn.' : '';
  return section('land-impact', 'Land impact by size', legend(present), ...drawn, note(rule + worn));
}
