import { element } from '../dom.ts';
import type { Fit } from '../manifest.ts';
import { poseLabels } from '../stage/poses.ts';
import { note, row, section, table } from './widgets.ts';
import { counted, figure } from './words.ts';

function poseRow({ pose, vertices, places }: Fit['poses'][number]): HTMLElement {
  const labels: Record<string, string> = poseLabels;
  const joints = [...new Set(places.map(({ joint }) => joint))];
  const depth = places[0] ? `${figure(places[0].depth * 1000)} mm` : 'None';
  return row(labels[pose] ?? pose, figure(vertices), depth, joints.join(', '));
}

export function fitSection({ copied, filled, covered, poses }: Fit): HTMLElement {
  const vertices = (count: number): string => counted(count, 'vertex', 'vertices');
  const account =
    `The body's weights were copied to ${vertices(copied)}, and filled in smoothly for ${figure(filled)}. ` +
    `The garment covers ${vertices(covered)} of the body.`;
  return section(
    'fit',
    'Where the body comes through',
    element('p', {}, account),
    note('Choose a pose above the pictures. Red spots mark the places, including those on the far side.'),
    table('Poses', ['Pose', 'Vertices through', 'Deepest', 'At'], poses.map(poseRow)),
  );
}
