import { element } from '../dom.ts';
import { lodsOf, type Manifest } from '../manifest.ts';
import { counted, figure, threeDigits } from './words.ts';

function countsOf(manifest: Manifest): string[] {
  const triangles = lodsOf(manifest).reduce((sum, lods) => sum + lods.high.triangles, 0);
  const { parts, materials, textures, rig } = manifest;
  return [
    triangles > 0 && counted(triangles, 'triangle'),
    counted(parts?.length ?? 1, 'prim'),
    materials && counted(new Set(materials.map(({ id }) => id)).size, 'material'),
    textures?.length && counted(textures.length, 'texture'),
    rig && counted(rig.joints.length, 'joint'),
  ].filter((count) => typeof count === 'string');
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
  const facts = [size, ...countsOf(manifest), warnings ? jumpTo(warnings, manifest.warnings.length) : 'no warnings'];
  return element(
    'header',
    {},
    element('h1', { title: name }, name),
    element('ul', { class: 'facts' }, ...facts.map((fact) => element('li', {}, fact))),
    element('p', { class: 'impact' }, 'Land impact ', element('strong', {}, figure(manifest.landImpact.total))),
  );
}
