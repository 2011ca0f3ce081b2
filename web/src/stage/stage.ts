import { Box3, Vector3 } from 'three';

import { element } from '../dom.ts';
import type { Level } from '../manifest.ts';
import type { Preview } from '../preview.ts';
import { cameraFor, focalLengthOf, homeOrbit, type Shot, turned } from './camera.ts';
import { castOf } from './cast.ts';
import { listenForSteering } from './controls.ts';
import { figureBeside, forwardArrow } from './figure.ts';
import { createPainter } from './painter.ts';
import type { Pose } from './poses.ts';
import { closeImages, type Side } from './side.ts';

export interface View {
  /** Of the viewer's side. */
  level: Level;
  /** Metres to the camera, for the size that a 1080-line, 60 degree view gives it; null fills the frame. */
  distance: number | null;
  wireframe: boolean;
  hulls: boolean;
  /** An avatar-sized figure and a forward arrow. */
  figure: boolean;
  skeleton: boolean;
  pose: Pose;
}

export const defaultView: View = {
  level: 'high',
  distance: null,
  wireframe: false,
  hulls: false,
  figure: true,
  skeleton: false,
  pose: 'rest',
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
 */
export async function createStage(modern: HTMLElement, viewer: HTMLElement, preview: Preview): Promise<Stage> {
  let view = defaultView;
  let orbit = homeOrbit;
  let nextFrame: Promise<void> | undefined;
  let isDisposed = false;

  const painter = createPainter(() => void redraw());
  const cast = await castOf(preview).catch((error: unknown) => {
    painter.dispose();
    throw error;
  });
  const atRest = cast.boundsIn('rest');
  const figure = figureBeside(atRest);
  const arrow = forwardArrow(atRest);
  const arrowBounds = new Box3().expandByPoint(arrow.tip);
  const guideBounds = new Box3().setFromObject(figure).union(arrowBounds);
  const framedGuides = atRest.getSize(new Vector3()).length() < leastFramedWithFigure ? arrowBounds : guideBounds;
  const sides = new Map([
    [canvasIn(modern, 'The model as a modern client draws it'), cast.modern],
    [canvasIn(viewer, 'The model as a viewer draws it'), cast.viewer],
  ]);

  function draw(side: Side, canvas: HTMLCanvasElement): void {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (isDisposed || width === 0 || height === 0) return;
    const pixelRatio = Math.min(devicePixelRatio, maxPixelRatio);
    Object.assign(canvas, { width: Math.ceil(width * pixelRatio), height: Math.ceil(height * pixelRatio) });

    const subject = cast.boundsIn(view.pose);
    const scenery = subject.clone().union(guideBounds);
    if (view.figure && view.distance === null) subject.union(framedGuides);
    const shot: Shot = { orbit, subject, scenery, distance: view.distance, width, height };
    arrow.fitLabel(focalLengthOf(shot));
    cast.joints.moveTo(side.arrange(view.level, view.pose));
    painter.paint(canvas, cameraFor(shot), {
      model: side.model,
      wireframe: view.wireframe,
      beside: view.figure ? [figure, arrow.object] : [],
      over: [view.hulls && cast.hulls, view.skeleton && cast.joints.object].flatMap((layer) => layer || []),
    });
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
  for (const canvas of sides.keys()) {
    resizes.observe(canvas);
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
