import { element } from '../dom.ts';
import type { Manifest } from '../manifest.ts';
import { countsPrims } from '../rules/cost.ts';
import { primsOf } from '../rules/parts.ts';
import { counted, figure, threeDigits } from './words.ts';

function countsOf(manifest: Manifest): string[] {
  const triangles = primsOf(manifest).reduce((sum, { lods }) => sum + lods.high.triangles, 0);
  const { parts, materials, textures, rig } = manifest;
  return [
    triangles > 0 && counted(triangles, 'triangle'),
    counted(parts?.length ?? 1, 'prim'),
    materials && counted(new Set(materials.map(({ id }) => id)).size, 'material'),
    textures?.length && counted(textures.length, 'texture'),
    rig && counted(rig.joints.length, 'joint'),
  ].filter((count) => typeof count === 'string');
}

function openingsOf({ collision: { openings = 0, clearOpenings = 0 } }: Manifest): HTMLElement[] {
  const words = `${figure(clearOpenings)} of ${counted(openings, 'opening')} clear`;
  return openings > 0 ? [element('span', { class: clearOpenings < openings ? 'caution' : '' }, words)] : [];
}

/** A button and not a link, since the served page keeps its ticket in the address's fragment. */
function jumpTo(warnings: HTMLElement, count: number): HTMLElement {
  const button = element('button', { type: 'button', class: 'link caution' }, counted(count, 'warning'));
  button.addEventListener('click', () => {
    warnings.tabIndex = -1;
    warnings.focus();
  });
  return button;
}

export function heading(name: string, manifest: Manifest, warnings: HTMLElement | undefined): HTMLElement {
  const size = `${manifest.scale.map(threeDigits).join(' × ')} m`;
  const verdict = warnings ? jumpTo(warnings, manifest.warnings.length) : 'no warnings';
  const facts = [size, ...countsOf(manifest), ...openingsOf(manifest), verdict];
  const [measure, cost] = countsPrims(manifest)
    ? ['Prims ', primsOf(manifest).length]
    : ['Land impact ', manifest.landImpact.total];
  return element(
    'header',
    {},
    element('h1', { title: name }, name),
    element('ul', { class: 'facts' }, ...facts.map((fact) => element('li', {}, fact))),
    element('p', { class: 'impact' }, measure, element('strong', {}, figure(cost))),
  );
}
