// What gives a model scale and facing: a figure of an avatar's height, and an arrow along +X.
import { type Box3, CanvasTexture, CapsuleGeometry, ConeGeometry, CylinderGeometry, Group, Mesh } from 'three';
import { MeshBasicMaterial, MeshStandardMaterial, type Object3D, Sprite, SpriteMaterial } from 'three';
import { SRGBColorSpace, Vector3 } from 'three';

import type { Vector } from '../manifest.ts';

/** A capsule: the centres of its ends, and its radius. */
type Limb = readonly [Vector, Vector, number];

const trunk: Limb[] = [
  [[0, 0, 1.73], [0, 0, 1.795], 0.105],
  [[0, 0, 1.5], [0, 0, 1.7], 0.05],
  [[0, 0, 1.05], [0, 0, 1.42], 0.145],
  [[0, -0.16, 1.5], [0, 0.16, 1.5], 0.07],
];
const leftLimbs: Limb[] = [
  [[0, 0.2, 1.48], [0.02, 0.27, 0.88], 0.047],
  [[0, 0.08, 0.98], [0, 0.1, 0.1], 0.068],
  [[-0.02, 0.1, 0.045], [0.15, 0.1, 0.045], 0.045],
];
const arrowColour = '#c2410c';
const labelPixels = { width: 92, height: 22 };

const mirrored = ([x, y, z]: Vector): Vector => [x, -y, z];

/** 1.9 m tall, and level with the model's front, where the model cannot hide it. */
export function figureBeside(bounds: Box3): Object3D {
  const material = new MeshStandardMaterial({ color: 0x7d8896, roughness: 0.9 });
  const rightLimbs = leftLimbs.map(([from, to, radius]): Limb => [mirrored(from), mirrored(to), radius]);
  const figure = new Group();
  for (const [from, to, radius] of [...trunk, ...leftLimbs, ...rightLimbs]) {
    const along = new Vector3(...to).sub(new Vector3(...from));
    const limb = new Mesh(new CapsuleGeometry(radius, along.length(), 4, 12), material);
    limb.position.set(...from).addScaledVector(along, 0.5);
    limb.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
    figure.add(limb);
  }
  // Beside something low there need be room only for its feet.
  const gap = bounds.max.z > 0.7 ? 0.5 : 0.15 + Math.min(bounds.max.z, 0.25);
  figure.position.set(bounds.max.x, bounds.min.y - gap, 0);
  return figure;
}

function label(text: string): Sprite {
  const { width, height } = labelPixels;
  const canvas = Object.assign(document.createElement('canvas'), { width: 2 * width, height: 2 * height });
  const pen = canvas.getContext('2d');
  if (pen) {
    pen.scale(2, 2);
    pen.fillStyle = arrowColour;
    pen.roundRect(0, 0, width, height, 5);
    pen.fill();
    Object.assign(pen, { fillStyle: 'white', font: '13px sans-serif', textAlign: 'center', textBaseline: 'middle' });
    pen.fillText(text, width / 2, height / 2 + 1, width - 8);
  }
  const map = new CanvasTexture(canvas);
  map.colorSpace = SRGBColorSpace;
  const sprite = new Sprite(new SpriteMaterial({ map, sizeAttenuation: false, toneMapped: false, depthWrite: false }));
  sprite.center.set(-0.15, 1.1);
  return sprite;
}

export interface Arrow {
  object: Object3D;
  tip: Vector3;
  /** Keeps the label legible, given the camera's focal length in pixels. */
  fitLabel(focalLength: number): void;
}

/** On the ground before the model, and in proportion to it. */
export function forwardArrow(bounds: Box3): Arrow {
  const length = 0.18 * bounds.getSize(new Vector3()).length();
  const material = new MeshBasicMaterial({ color: arrowColour, toneMapped: false });
  const shaft = new CylinderGeometry(0.025, 0.025, 0.7, 12).translate(0, 0.35, 0);
  const head = new ConeGeometry(0.1, 0.3, 16).translate(0, 0.85, 0);
  const arrow = new Group().add(new Mesh(shaft, material), new Mesh(head, material));
  arrow.rotation.z = -Math.PI / 2;
  arrow.scale.setScalar(length);
  arrow.position.set(bounds.max.x + 0.15 * length, (bounds.min.y + bounds.max.y) / 2, 0);

  const tip = arrow.position.clone().setX(arrow.position.x + length);
  const text = label('Forward (+X)');
  text.position.copy(tip);
  return {
    object: new Group().add(arrow, text),
    tip,
    fitLabel: (focalLength) => text.scale.set(labelPixels.width / focalLength, labelPixels.height / focalLength, 1),
  };
}
