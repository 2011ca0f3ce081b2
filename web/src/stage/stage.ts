import { Box3, type Camera, type Object3D, Raycaster, Sphere, Vector2, Vector3 } from 'three';

import { element } from '../dom.ts';
import type { Preview } from '../preview.ts';
import { radiusOf } from '../rules/levels.ts';
import { partsOf } from '../rules/parts.ts';
import { isWorn } from '../rules/worn.ts';
import { cameraFor, focalLengthOf, homeOrbit, type Shot, turned } from './camera.ts';
import { castOf } from './cast.ts';
import { listenForClicks, listenForSteering } from './controls.ts';
import { figureBeside, forwardArrow } from './figure.ts';
import { partMarker } from './marker.ts';
import { createPainter } from './painter.ts';
import { moveTo, stageFromPart } from './placement.ts';
import { pokeThroughSpots } from './poke-through.ts';
import { type Arrangement, atRest, closeImages, type Side } from './side.ts';

export interface View extends Arrangement {
  /** The index of the part whose box and axis are drawn on the viewer's side. */
  picked: number | null;
  /** Metres to the camera, for the size that a 1080-line, 60 degree view gives it; null fills the frame. */
  distance: number | null;
  wireframe: boolean;
  hulls: boolean;
  /** An avatar-sized figure and a forward arrow. */
  figure: boolean;
  skeleton: boolean;
}

export const defaultView: View = {
  ...atRest,
  picked: null,
  distance: null,
  wireframe: false,
  hulls: false,
  figure: true,
  skeleton: false,
};

export interface Stage {
  /** What a viewer could not have decoded, in plain words. Such faces are drawn as a viewer would draw them. */
  faults: readonly string[];
  /** Resolves once both sides show it. */
  show(view: View): Promise<void>;
  resetCamera(): void;
  dispose(): void;
}

/** Framed with the figure, a model smaller than this many metres across would be a speck. */
const leastFramedWithFigure = 0.6;
const maxPixelRatio = 2;

/** A box that holds every part, however it is swung. */
function reachOfSwings({ manifest }: Preview): Box3 {
  const reach = new Box3();
  for (const part of partsOf(manifest)) {
    const sphere = new Sphere(new Vector3(), radiusOf(part.scale)).applyMatrix4(stageFromPart(manifest, part));
    reach.union(sphere.getBoundingBox(new Box3()));
  }
  return reach;
}

function canvasIn(host: HTMLElement, description: string): HTMLCanvasElement {
  const label = `${description}. Arrow keys turn it, and plus and minus zoom.`;
  const canvas = element('canvas', { role: 'application', 'aria-label': label });
  // Its size in pixels follows the layout, and must not feed back into it.
  Object.assign(canvas.style, { display: 'block', width: '100%', height: '100%', contain: 'size' });
  return host.appendChild(canvas);
}

/**
 * Fills two elements with a canvas each, under one camera that the pointer and the keyboard turn. The caller sizes
 * the elements and colours their background. Rejects, with a message for the user, where there is no WebGL.
 * `onPick` hears of a click on a part, or beside them all.
 */
export async function createStage(
  modern: HTMLElement,
  viewer: HTMLElement,
  preview: Preview,
  onPick?: (part: number | null) => void,
): Promise<Stage> {
  const { manifest } = preview;
  const parts = partsOf(manifest);
  const canSwing = parts.length > 1 && !isWorn(preview);
  const marker = partMarker();
  const spots = pokeThroughSpots(manifest.rig?.fit);
  let view = defaultView;
  let orbit = homeOrbit;
  let nextFrame: Promise<void> | undefined;
  let isDisposed = false;

  const painter = createPainter(() => void redraw());
  const cast = await castOf(preview).catch((error: unknown) => {
    painter.dispose();
    throw error;
  });
  const resting = cast.boundsIn('rest');
  const figure = figureBeside(resting);
  const arrow = forwardArrow(resting);
  const arrowBounds = new Box3().expandByPoint(arrow.tip);
  const guideBounds = new Box3().setFromObject(figure).union(arrowBounds);
  const framedGuides = resting.getSize(new Vector3()).length() < leastFramedWithFigure ? arrowBounds : guideBounds;
  const swingBounds = canSwing ? reachOfSwings(preview) : new Box3();
  const sides = new Map([
    [canvasIn(modern, 'The model as a modern client draws it'), cast.modern],
    [canvasIn(viewer, 'The model as a viewer draws it'), cast.viewer],
  ]);

  function shotFor({ clientWidth: width, clientHeight: height }: HTMLCanvasElement): Shot {
    const subject = cast.boundsIn(view.pose);
    const scenery = subject.clone().union(guideBounds).union(swingBounds);
    if (view.figure && view.distance === null) subject.union(framedGuides);
    const picked = parts[view.picked ?? -1];
    const focus = picked && new Vector3().setFromMatrixPosition(stageFromPart(manifest, picked));
    return { orbit, subject, focus, scenery, distance: view.distance, width, height };
  }

  /** A glTF client gets the model as one file, whose parts stay at rest. */
  function arrangementOf(side: Side): Arrangement {
    return side === cast.viewer ? view : { ...atRest, pose: view.pose };
  }

  function fittedMarker(camera: Camera, shot: Shot): Object3D | undefined {
    const index = view.picked ?? -1;
    const [part, swing] = [parts[index], view.swings[index]];
    if (!part) return undefined;
    moveTo(marker.object, stageFromPart(manifest, part, swing));
    const pivot = new Vector3().setFromMatrixPosition(marker.object.matrix);
    marker.fit(part, swing, camera.position.distanceTo(pivot) / focalLengthOf(shot));
    return marker.object;
  }

  function draw(side: Side, canvas: HTMLCanvasElement): void {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (isDisposed || width === 0 || height === 0) return;
    const pixelRatio = Math.min(devicePixelRatio, maxPixelRatio);
    Object.assign(canvas, { width: Math.ceil(width * pixelRatio), height: Math.ceil(height * pixelRatio) });

    const shot = shotFor(canvas);
    const camera = cameraFor(shot);
    const arrangement = arrangementOf(side);
    arrow.fitLabel(focalLengthOf(shot));
    cast.joints.moveTo(side.arrange(arrangement));
    cast.hulls.follow(arrangement.swings);
    const over = [
      view.hulls && cast.hulls.object,
      view.skeleton && cast.joints.object,
      spots.get(view.pose),
      side === cast.viewer && fittedMarker(camera, shot),
    ];
    painter.paint(canvas, camera, {
      model: side.model,
      wireframe: view.wireframe,
      beside: view.figure ? [figure, arrow.object] : [],
      over: over.flatMap((layer) => layer || []),
    });
  }

  /** The GLB is not divided into parts, so a click on it is tried on the viewer's high levels at rest. */
  function pickAt(side: Side, canvas: HTMLCanvasElement, at: Vector2): void {
    const ray = new Raycaster();
    ray.setFromCamera(at, cameraFor(shotFor(canvas)));
    cast.viewer.arrange(arrangementOf(side));
    onPick?.(cast.viewer.partAlong(ray));
  }

  /** However often it is asked, it draws once a frame. A hidden page has no frames, so there it does not wait. */
  function redraw(): Promise<void> {
    nextFrame ??= new Promise((resolve) => (document.hidden ? setTimeout : requestAnimationFrame)(resolve)).then(() => {
      nextFrame = undefined;
      sides.forEach(draw);
    });
    return nextFrame;
  }

  const resizes = new ResizeObserver(() => void redraw());
  for (const [canvas, side] of sides) {
    resizes.observe(canvas);
    if (canSwing) listenForClicks(canvas, (x, y) => pickAt(side, canvas, new Vector2(x, y)));
    listenForSteering(canvas, (right, up, zoomFactor) => {
      // At a given distance the size on screen is the point, so it holds.
      orbit = turned(orbit, right, up, view.distance === null ? zoomFactor : 1);
      void redraw();
    });
  }

  return {
    faults: cast.faults,
    show(next) {
      view = { ...next };
      return redraw();
    },
    resetCamera() {
      orbit = homeOrbit;
      void redraw();
    },
    dispose() {
      isDisposed = true;
      resizes.disconnect();
      for (const canvas of sides.keys()) canvas.remove();
      closeImages(cast.modern.model);
      painter.dispose();
    },
  };
}
