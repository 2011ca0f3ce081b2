import { element } from '../dom.ts';
import type { Retarget, Rig } from '../manifest.ts';
import { note, row, section, table } from './widgets.ts';
import { counted, figure, metres, threeDigits } from './words.ts';

/** Where it does, a joint that is away from Bento's position is no fault. */
function movesJoints(rig: Rig): boolean {
  return rig.mode === 'keep-proportions' || rig.mode === 'retarget' || rig.overrides > 0;
}

function verdictOf(rig: Rig): string {
  if (rig.outcome === 'agrees') return 'The rig fits the standard skeleton: every joint in use is where Bento has it.';
  if (rig.outcome === 'unproven')
    return 'Every joint in use is in place, but each shares its point with another, so only its name says which it is.';
  if (!movesJoints(rig)) return 'Some joints are more than 5 mm from where Bento has them.';
  const start = rig.retarget ? 'The rig was retargeted to Bento, and keeps' : 'The rig keeps';
  return rig.overrides > 0
    ? `${start} its own proportions. Its joints are not all where Bento has them, which is no fault: ` +
        'position overrides carry the difference.'
    : `${start} its own proportions. It is bound away from Bento's positions, but needs no overrides.`;
}

function consequencesOf(rig: Rig): string {
  const millimetres = Math.round(rig.pelvisOffset * 1000);
  return [
    rig.overrides > 0 &&
      `Wearing it overrides ${counted(rig.overrides, 'joint position')}, which also moves all else that is worn.`,
    millimetres !== 0 && `Its pelvis offset is ${figure(millimetres)} mm.`,
    rig.quarterTurns !== 0 && `It was turned ${rig.quarterTurns * 90}° to face forward.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function jointTable(rig: Rig): HTMLElement {
  const rows = rig.joints.map(({ name, source, outcome, distance, overridden }) => {
    const excused = outcome === 'disagrees' && movesJoints(rig);
    const words = { agrees: 'In place', unproven: 'In place, unproven', disagrees: 'Out of place' }[outcome];
    const excuse = overridden ? 'Overridden' : 'Own position';
    const joint = element('span', {}, name, source !== name && element('small', {}, ` from ${source}`));
    const verdict = element('span', { class: excused ? '' : outcome }, excused ? excuse : words);
    return row(joint, verdict, `${figure(distance * 1000, 1)} mm`);
  });
  const list = table('Joints', ['Joint', 'Outcome', 'From Bento'], rows);
  return element('div', { class: 'joints' }, element('h3', {}, `${counted(rows.length, 'joint')} in use`), list);
}

function percent(share: number): string {
  return `${threeDigits(share * 100)}%`;
}

function lossesOf({ scale, height, folded, reposed, trimmed, unused, ...counts }: Retarget): string[] {
  const foldedWeight = folded.reduce((sum, { weight }) => sum + weight, 0);
  const mostTurned = reposed.toSorted((a, b) => b.degrees - a.degrees)[0];
  const vertices = (count: number): string => counted(count, 'vertex', 'vertices');
  return [
    scale !== 1 && `Scaled by ${threeDigits(scale)}, to ${metres(height)} tall.`,
    mostTurned &&
      `Turned ${counted(reposed.length, 'joint')} to reach a T-pose, ` +
        `${mostTurned.joint} the most, by ${threeDigits(mostTurned.degrees)}°.`,
    folded.length > 0 &&
      `Folded ${counted(folded.length, 'joint')}, with ${percent(foldedWeight)} of the weight, into others.`,
    trimmed.vertices > 0 &&
      `Trimmed ${vertices(trimmed.vertices)} to four joints, each losing ${percent(trimmed.mostWeight)} at most.`,
    counts.unweightedVertices > 0 && `Gave ${vertices(counts.unweightedVertices)} without weight to the nearest bone.`,
    counts.droppedProxies > 0 && `Left out ${counted(counts.droppedProxies, 'collision shape')} made for another pose.`,
    unused.length > 0 && `Left out ${counted(unused.length, 'joint')} with no weight and no match.`,
  ].filter((loss) => typeof loss === 'string');
}

function retargetMap({ convention, map, folded, unused }: Retarget): HTMLElement {
  const ways: Record<string, string> = { name: 'By name', vrm: 'By VRM table', given: 'By your map' };
  const rows = [
    ...folded.map(({ from, to, weight }) =>
      row(from, to, element('span', { class: 'unproven' }, `Folded, ${percent(weight)}`)),
    ),
    ...map.map(({ from, to, by }) => row(from, to, ways[by] ?? `By ${by}`)),
    ...unused.map((from) => row(from, 'None', 'Unused')),
  ];
  const title = convention === 'unknown' ? 'Retarget map' : `Retarget map, from ${convention} names`;
  const list = table('Retarget map', ['In the file', 'In Bento', 'How'], rows);
  return element('div', { class: 'retarget' }, element('h3', {}, title), list);
}

export function rigSection(rig: Rig): HTMLElement {
  const losses = rig.retarget ? lossesOf(rig.retarget) : [];
  return section(
    'rig',
    'Rig',
    element('p', { 'data-outcome': rig.outcome }, `${verdictOf(rig)} ${consequencesOf(rig)}`),
    losses.length > 0 && element('ul', { class: 'losses' }, ...losses.map((loss) => element('li', {}, loss))),
    note('Choose a pose above the pictures to see it bend. The skeleton is green where a joint is in place.'),
    element('div', { class: 'columns' }, jointTable(rig), rig.retarget && retargetMap(rig.retarget)),
  );
}
