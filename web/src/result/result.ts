import { element } from '../dom.ts';
import { findingList } from '../findings.ts';
import type { Preview } from '../preview.ts';
import { isWorn } from '../rules/worn.ts';
import { distanceControls } from './distance.ts';
import { heading } from './heading.ts';
import { impactSection } from './impact.ts';
import { createPictures } from './pictures.ts';
import { rigSection } from './rig.ts';
import { section } from './widgets.ts';

export interface Result {
  /** Removes it from the page, and frees what it drew with. */
  dispose(): void;
}

/**
 * Appends a `section.result` to `host`. It has `data-ready` once it is complete: `drawn`, or `undrawn` where a message
 * stands in place of the pictures.
 */
export async function showResult(host: HTMLElement, preview: Preview): Promise<Result> {
  const { name, manifest } = preview;
  const pictures = createPictures(preview);
  const { slider, levels } = distanceControls(manifest, isWorn(preview), pictures.change);
  const findings = manifest.warnings.length > 0 ? findingList('warning', manifest.warnings) : undefined;
  const warnings = findings && section('notices', 'Warnings', findings);
  const result = element(
    'section',
    { class: 'result' },
    heading(name, manifest, warnings),
    pictures.element,
    slider,
    element('div', { class: 'columns' }, element('div', {}, levels, warnings), await impactSection(preview)),
    manifest.rig && rigSection(manifest.rig),
    element('footer', { class: 'note' }, `Converted by ${manifest.generator}`),
  );
  host.append(result);
  result.dataset.ready = (await pictures.start()) ? 'drawn' : 'undrawn';
  return {
    dispose: (): void => {
      pictures.dispose();
      result.remove();
    },
  };
}
