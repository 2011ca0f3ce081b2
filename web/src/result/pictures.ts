import { element } from '../dom.ts';
import { messageOf } from '../errors.ts';
import { findingList } from '../findings.ts';
import { levels } from '../manifest.ts';
import type { Preview } from '../preview.ts';
import { isWorn } from '../rules/worn.ts';
import { type Pose, poseLabels } from '../stage/poses.ts';
import { createStage, defaultView, type Stage, type View } from '../stage/stage.ts';
import { choice, toggle } from './widgets.ts';

export interface Pictures {
  element: HTMLElement;
  /** Call once `element` is in the page. Resolves to whether both sides could be drawn. */
  start(): Promise<boolean>;
  change(changes: Partial<View>): void;
  dispose(): void;
}

function side(name: string, detail: HTMLElement, frame: HTMLElement): HTMLElement {
  return element('figure', {}, element('figcaption', {}, element('strong', {}, name), ' ', detail), frame);
}

function toolbar(preview: Preview, view: View, change: Pictures['change'], resetCamera: () => void): HTMLElement {
  const worn = isWorn(preview);
  const layer = (name: 'wireframe' | 'hulls' | 'figure' | 'skeleton' | 'withoutPbr', label: string): HTMLElement =>
    toggle(name, label, view[name], (on) => change({ [name]: on }));
  const reset = element('button', { type: 'button' }, 'Reset camera');
  reset.addEventListener('click', resetCamera);
  return element(
    'div',
    { class: 'toolbar', role: 'group', 'aria-label': 'What the pictures show' },
    layer('wireframe', 'Wireframe'),
    preview.manifest.collision.file !== null && layer('hulls', 'Collision'),
    layer('figure', 'Figure and arrow'),
    preview.manifest.parts && layer('withoutPbr', 'Without PBR'),
    worn && layer('skeleton', 'Skeleton'),
    worn && choice<Pose>('pose', 'Pose', poseLabels, view.pose, (pose) => change({ pose })),
    reset,
  );
}

function captionOf(view: View): string {
  const [nearest = 'high', ...others] = levels.filter((level) => view.levels.includes(level));
  const shown = others.length === 0 ? `${nearest} level` : `${nearest} to ${others.at(-1)} levels`;
  return `${shown}, ${view.distance === null ? 'magnified' : 'true size'}${view.withoutPbr ? ', without PBR' : ''}`;
}

/**
 * The two sides and their toolbar. The element is `aria-busy` until they show what was last asked for. `onPick` hears
 * of a click on a part, or beside them all.
 */
export function createPictures(preview: Preview, onPick: (part: number | null) => void): Pictures {
  const view = { ...defaultView };
  let stage: Stage | undefined;
  let drawing = false;
  let stale = false;

  const modern = element('div', { class: 'frame modern' });
  const viewer = element('div', { class: 'frame viewer' });
  const level = element('span');
  const source = preview.manifest.model?.file ?? 'the source';
  const sides = element(
    'div',
    { class: 'sides' },
    side('Modern client', element('span', {}, source), modern),
    side('Firestorm', level, viewer),
  );
  const tools = toolbar(preview, view, change, () => stage?.resetCamera());
  const root = element('div', { class: 'pictures', 'aria-busy': 'true' }, tools, sides);

  function dispose(): void {
    stage?.dispose();
    stage = undefined;
  }

  function giveUp(error: unknown): void {
    dispose();
    const message = `The pictures cannot be drawn. ${messageOf(error)} The figures below still hold.`;
    root.replaceChildren(element('p', { class: 'no-pictures', role: 'alert' }, message));
    root.ariaBusy = 'false';
  }

  // A slider can outrun the drawing, so views that are already out of date are skipped.
  async function draw(): Promise<void> {
    stale = true;
    if (drawing || !stage) return;
    drawing = true;
    root.ariaBusy = 'true';
    while (stale && stage) {
      stale = false;
      await stage.show({ ...view }).catch(giveUp);
    }
    drawing = false;
    root.ariaBusy = 'false';
  }

  function change(changes: Partial<View>): void {
    const before = JSON.stringify(view);
    Object.assign(view, changes);
    level.textContent = captionOf(view);
    if (JSON.stringify(view) !== before) void draw();
  }

  async function start(): Promise<boolean> {
    try {
      stage = await createStage(modern, viewer, preview, onPick);
      const faults = stage.faults.map((message) => ({ code: 'fault', message }));
      if (faults.length > 0) root.append(findingList('fault', faults));
      await draw();
    } catch (error) {
      giveUp(error);
    }
    return stage !== undefined;
  }

  return { element: root, start, change, dispose };
}
