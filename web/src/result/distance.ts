import { element } from '../dom.ts';
import { type Level, type LevelFigures, levels, lodsOf, type Manifest, perLevel } from '../manifest.ts';
import { levelAt, lodFactors, pixelErrorAt, radiusOf, switchDistances, wornRadius } from '../rules/levels.ts';
import type { View } from '../stage/stage.ts';
import { choice, note, row, section, table, toggle } from './widgets.ts';
import { counted, figure, levelNames, metres } from './words.ts';

const sliderSteps = 200;

const presets = {
  Low: `${lodFactors.Low} (Low)`,
  Default: `${lodFactors.Default} (default)`,
  Ultra: `${lodFactors.Ultra} (Ultra)`,
};

/** Of all parts together. */
function figuresOf(manifest: Manifest, level: Level): Required<LevelFigures> {
  const parts = lodsOf(manifest).map((lods) => lods[level]);
  return {
    triangles: parts.reduce((sum, part) => sum + part.triangles, 0),
    bytes: parts.reduce((sum, part) => sum + part.bytes, 0),
    pixels: Math.max(0, ...parts.map((part) => part.pixels ?? 0)),
    authored: parts.every((part) => part.authored),
  };
}

/** Distances are kept to the three digits that are shown. Upwards, so that a switch stays inside its level. */
function roundedUp(distance: number): number {
  const unit = 10 ** (Math.floor(Math.log10(distance)) - 2);
  return Math.ceil(distance / unit) * unit;
}

function errorText(manifest: Manifest, pixels: number): string {
  if (!manifest.parts) return 'unknown';
  return pixels === 0 ? 'none' : `${figure(pixels, 2)} px`;
}

function levelsNote(manifest: Manifest, worn: boolean): string {
  const error = manifest.parts
    ? 'Error is how far a level strays from the source on a 1080-line screen. No preset shows more than this.'
    : 'These levels came with the mesh, and their error is not measured.';
  const wearer = ' A worn mesh switches by the size of its wearer, taken here as a standing avatar that holds it.';
  return error + (worn ? wearer : '');
}

/** The slider, and the table of levels that moves with it. `show` is called at once, and after every change. */
export function distanceControls(
  manifest: Manifest,
  worn: boolean,
  show: (view: Pick<View, 'level' | 'distance'>) => void,
): { slider: HTMLElement; levels: HTMLElement } {
  const radius = worn ? wornRadius(manifest) : radiusOf(manifest.scale);
  // One range serves all presets, so that choosing another visibly moves the marks.
  const nearest = roundedUp(switchDistances(radius, lodFactors.Low).medium / 4);
  const farthest = switchDistances(radius, lodFactors.Ultra).lowest * 1.5;
  const shareAt = (distance: number): number => Math.log(distance / nearest) / Math.log(farthest / nearest);
  const distanceAt = (share: number): number => Number((nearest * (farthest / nearest) ** share).toPrecision(3));
  const state = { distance: nearest, factor: lodFactors.Default as number, trueSize: false };
  const startOf = (level: Level): number =>
    level === 'high' ? nearest : roundedUp(switchDistances(radius, state.factor)[level]);

  const range = element('input', { type: 'range', id: 'distance', min: '0', max: `${sliderSteps}`, value: '0' });
  range.addEventListener('input', () => change({ distance: distanceAt(range.valueAsNumber / sliderSteps) }));
  const shownDistance = element('strong');
  const readout = element('p', { class: 'readout' });
  const marks = element('div', { class: 'marks', 'aria-hidden': 'true' });
  const slider = element(
    'div',
    { class: 'distance' },
    element('p', { class: 'how-far' }, element('label', { for: 'distance' }, 'Distance'), ' ', shownDistance),
    readout,
    element(
      'div',
      { class: 'settings' },
      toggle('trueSize', 'True size', state.trueSize, (trueSize) => change({ trueSize })),
      choice('lodFactor', 'LOD factor', presets, 'Default', (preset) => change({ factor: lodFactors[preset] })),
    ),
    element('div', { class: 'track' }, range, marks),
  );

  const figures = perLevel((level) => figuresOf(manifest, level));
  const starts = perLevel(() => element('span'));
  const rows = perLevel((level) => {
    const { triangles, bytes, pixels, authored } = figures[level];
    const jump = element('button', { type: 'button', class: 'link' }, levelNames[level]);
    const name = element('span', {}, jump, authored && level !== 'high' && element('small', {}, ' authored'));
    const made = row(name, starts[level], figure(triangles), figure(bytes), errorText(manifest, pixels));
    made.dataset.level = level;
    made.addEventListener('click', () => {
      range.valueAsNumber = Math.ceil(shareAt(startOf(level)) * sliderSteps);
      change({ distance: startOf(level) });
    });
    return made;
  });

  function markOf(level: Level, current: boolean): HTMLElement {
    const from = level !== 'high' && element('small', {}, metres(startOf(level)));
    const mark = element('span', { 'aria-current': `${current}` }, levelNames[level], ' ', from);
    const next = levels[levels.indexOf(level) + 1];
    mark.style.width = `${100 * ((next ? shareAt(startOf(next)) : 1) - shareAt(startOf(level)))}%`;
    return mark;
  }

  function change(changes: Partial<typeof state>): void {
    const { distance, factor, trueSize } = Object.assign(state, changes);
    const current = levelAt(radius, distance, factor);
    const { triangles, bytes, pixels } = figures[current];
    const error = pixelErrorAt(current, pixels, radiusOf(manifest.scale), distance);
    const facts =
      bytes > 0 ? [counted(triangles, 'triangle'), counted(bytes, 'byte')] : ['absent, so a viewer shows another'];
    if (manifest.parts) facts.push(error === 0 ? 'exact' : `${figure(error, 2)} px of error from here`);
    shownDistance.textContent = metres(distance);
    readout.replaceChildren(element('strong', {}, `${levelNames[current]} level`), ` · ${facts.join(' · ')}`);
    range.ariaValueText = `${metres(distance)}, ${current} level, ${facts.join(', ')}`;
    slider.dataset.level = current;
    marks.replaceChildren(...levels.map((level) => markOf(level, level === current)));
    for (const level of levels) {
      rows[level].ariaCurrent = `${level === current}`;
      starts[level].textContent = metres(level === 'high' ? 0 : startOf(level));
    }
    show({ level: current, distance: trueSize ? distance : null });
  }

  change({});
  const columns = ['Level', 'From', 'Triangles', 'Bytes', 'Error'];
  const list = table('Levels of detail', columns, Object.values(rows));
  return { slider, levels: section('levels', 'Levels of detail', list, note(levelsNote(manifest, worn))) };
}
