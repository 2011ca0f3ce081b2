import { element } from '../dom.ts';
import { findingList } from '../findings.ts';
import type { Preview } from '../preview.ts';
import { partsOf } from '../rules/parts.ts';
import { isWorn } from '../rules/worn.ts';
import { distanceControls } from './distance.ts';
import { fitSection } from './fit.ts';
import { heading } from './heading.ts';
import { costSection } from './impact.ts';
import { facesSection, partList } from './parts.ts';
import { createPictures } from './pictures.ts';
import { rigSection } from './rig.ts';
import { swingControls } from './swing.ts';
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
  const parts = partsOf(manifest);
  const worn = isWorn(preview);
  const pictures = createPictures(preview, pick);
  const distance = distanceControls(manifest, worn, pictures.change);
  const list = parts.length > 1 ? partList(parts, pick) : undefined;
  // The skeleton places a worn part, so turning its prim would change nothing.
  const swing = list && !worn ? swingControls(preview, parts, pictures.change) : undefined;

  function pick(picked: number | null): void {
    if (!list) return;
    swing?.pick(picked);
    list.mark(picked);
    distance.describe(picked);
    pictures.change({ picked: worn ? null : picked });
  }

  const panel = list && section('parts', 'Parts', list.element, swing?.element);
  const faces = !list && manifest.parts && parts[0] && facesSection(parts[0]);
  const findings = manifest.warnings.length > 0 ? findingList('warning', manifest.warnings) : undefined;
  const warnings = findings && section('notices', 'Warnings', findings);
  const details = element('div', {}, distance.levels, faces, warnings);
  const result = element(
    'section',
    { class: 'result' },
    heading(name, manifest, warnings),
    element('div', { class: 'workspace' }, pictures.element, panel),
    distance.slider,
    element('div', { class: 'columns' }, details, await costSection(preview)),
    manifest.rig?.fit && fitSection(manifest.rig.fit),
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
