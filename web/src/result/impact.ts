import { element } from '../dom.ts';
import { messageOf } from '../errors.ts';
import { lodsOf, type Manifest } from '../manifest.ts';
import type { Preview } from '../preview.ts';
import { collisionTriangles } from '../rules/collision-triangles.ts';
import { landImpactAt, primSides } from '../rules/cost.ts';
import { plot, type Sample, weights } from './plot.ts';
import { note, row, section, table } from './widgets.ts';
import { figure, metres } from './words.ts';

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

function bySize(manifest: Manifest, present: Sample, triangles: Float64Array | undefined): Element[] {
  if (lodsOf(manifest).length === 0) return [];
  const at = (size: number): Sample => ({ size, ...landImpactAt(manifest, size, triangles) });
  const [steps, smallest] = [64, Math.min(0.1, present.size)];
  const curve = Array.from({ length: steps + 1 }, (_, i) => smallest * (primSides.most / smallest) ** (i / steps));
  const sizes = [...curve.slice(0, -1), present.size, primSides.most].sort((a, b) => a - b);
  return [plot(sizes.map(at), present), sizeTable([0.25, 0.5, 1, 2, 4, 8, 16, 32, 64].map(at), present)];
}

export async function impactSection(preview: Preview): Promise<HTMLElement> {
  const { manifest } = preview;
  const present = { size: Math.max(...manifest.scale), ...manifest.landImpact };
  const drawn = await collisionTriangles(preview).then(
    (triangles) => bySize(manifest, present, triangles),
    (error: unknown) => [note(`Other sizes cannot be priced. ${messageOf(error)}`)],
  );
  const rule =
    'This is the same mesh, resized. The total is the largest of the three weights, of which physics and server are ' +
    'estimates.';
  const worn = manifest.rig ? ' It applies when the model is rezzed, not worn.' : '';
  return section('land-impact', 'Land impact by size', legend(present), ...drawn, note(rule + worn));
}
