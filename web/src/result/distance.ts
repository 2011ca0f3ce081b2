import { element } from '../dom.ts';
import { type Level, levels, type Manifest, perLevel } from '../manifest.ts';
import { levelAt, lodFactors, radiusOf, switchDistances, wornRadius } from '../rules/levels.ts';
import { type Part, partsOf } from '../rules/parts.ts';
import type { View } from '../stage/stage.ts';
import { levelTable, summaryAt } from './level-figures.ts';
import { choice, toggle } from './widgets.ts';
import { levelNames, metres } from './words.ts';

const sliderSteps = 200;

const presets = {
  Low: `${lodFactors.Low} (Low)`,
  Default: `${lodFactors.Default} (default)`,
  Ultra: `${lodFactors.Ultra} (Ultra)`,
};

/** Distances are kept to the three digits that are shown. Upwards, so that a switch stays inside its level. */
function roundedUp(distance: number): number {
  const unit = 10 ** (Math.floor(Math.log10(distance)) - 2);
  return Math.ceil(distance / unit) * unit;
}

export interface DistanceControls {
  slider: HTMLElement;
  /** The table of levels, which moves with the slider. */
  levels: HTMLElement;
  /** Gives the figures of one part, or with null those of the whole model. */
  describe(picked: number | null): void;
}

/** Each part changes level by its own radius. `show` is called at once, and after every change. */
export function distanceControls(
  manifest: Manifest,
  worn: boolean,
  show: (view: Pick<View, 'levels' | 'distance'>) => void,
): DistanceControls {
  const parts = partsOf(manifest);
  const radiusOfPart = ({ scale }: Part): number => (worn ? wornRadius(manifest) : radiusOf(scale));
  const radii = parts.map(radiusOfPart);
  // One range serves all parts and presets, so that choosing another visibly moves the marks.
  const nearest = roundedUp(switchDistances(Math.min(...radii), lodFactors.Low).medium / 4);
  const farthest = switchDistances(Math.max(...radii), lodFactors.Ultra).lowest * 1.5;
  const shareAt = (distance: number): number => Math.log(distance / nearest) / Math.log(farthest / nearest);
  const distanceAt = (share: number): number => Number((nearest * (farthest / nearest) ** share).toPrecision(3));
  const state = { distance: nearest, factor: lodFactors.Default as number, trueSize: false, described: parts };
  const markedRadius = (): number => Math.max(...state.described.map(radiusOfPart));
  const startOf = (level: Level): number =>
    level === 'high' ? nearest : roundedUp(switchDistances(markedRadius(), state.factor)[level]);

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

  const table = levelTable(manifest, worn, (level) => {
    range.valueAsNumber = Math.ceil(shareAt(startOf(level)) * sliderSteps);
    change({ distance: startOf(level) });
  });

  function markOf(level: Level, current: boolean): HTMLElement {
    const from = level !== 'high' && element('small', {}, metres(startOf(level)));
    const mark = element('span', { 'aria-current': `${current}` }, levelNames[level], ' ', from);
    const next = levels[levels.indexOf(level) + 1];
    mark.style.width = `${100 * ((next ? shareAt(startOf(next)) : 1) - shareAt(startOf(level)))}%`;
    return mark;
  }

  function change(changes: Partial<typeof state>): void {
    const { distance, factor, trueSize, described } = Object.assign(state, changes);
    const levelOf = (part: Part): Level => levelAt(radiusOfPart(part), distance, factor);
    const current = levelAt(markedRadius(), distance, factor);
    const { title, facts } = summaryAt(manifest, described, levelOf, distance);
    shownDistance.textContent = metres(distance);
    readout.replaceChildren(element('strong', {}, title), ` · ${facts.join(' · ')}`);
    range.ariaValueText = [metres(distance), title.toLowerCase(), ...facts].join(', ');
    slider.dataset.level = current;
    marks.replaceChildren(...levels.map((level) => markOf(level, level === current)));
    table.show(described, current, perLevel((level) => (level === 'high' ? 0 : startOf(level))));
    show({ levels: parts.map(levelOf), distance: trueSize ? distance : null });
  }

  change({});
  return {
    slider,
    levels: table.element,
    describe: (picked) => change({ described: picked === null ? parts : parts.slice(picked, picked + 1) }),
  };
}
