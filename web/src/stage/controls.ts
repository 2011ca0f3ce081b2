/** Asks to move the camera to its right and upward by these radians, and to magnify by this factor. */
export type Steer = (right: number, up: number, zoomFactor: number) => void;

const radiansPerPixel = 0.008;
const step = Math.PI / 18;

const keys = new Map<string, Parameters<Steer>>([
  ['ArrowLeft', [step, 0, 1]],
  ['ArrowRight', [-step, 0, 1]],
  ['ArrowUp', [0, -step, 1]],
  ['ArrowDown', [0, step, 1]],
  ['+', [0, 0, 1.25]],
  ['=', [0, 0, 1.25]],
  ['-', [0, 0, 0.8]],
]);

function followPointers(canvas: HTMLCanvasElement, steer: Steer): void {
  const pressed = new Map<number, PointerEvent>();
  const apart = (a: PointerEvent, b: PointerEvent): number => Math.hypot(a.x - b.x, a.y - b.y) || 1;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
  });
  canvas.addEventListener('pointermove', (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return;
    const other = [...pressed.values()].find((pointer) => pointer !== before);
    if (other) steer(0, 0, apart(event, other) / apart(before, other));
    else steer((before.x - event.x) * radiansPerPixel, (event.y - before.y) * radiansPerPixel, 1);
    pressed.set(event.pointerId, event);
  });
  for (const end of ['pointerup', 'pointercancel'] as const) {
    canvas.addEventListener(end, (event) => pressed.delete(event.pointerId));
  }
}

/** `click` hears of a press that did not become a drag, with its place from -1 to 1, rightward and upward. */
export function listenForClicks(canvas: HTMLCanvasElement, click: (x: number, y: number) => void): void {
  const mostPixelsOfAClick = 4;
  let press: PointerEvent | undefined;
  canvas.addEventListener('pointerdown', (event) => {
    press = event.isPrimary && event.button === 0 ? event : undefined;
  });
  canvas.addEventListener('pointermove', ({ x, y }) => {
    if (press && Math.hypot(x - press.x, y - press.y) > mostPixelsOfAClick) press = undefined;
  });
  canvas.addEventListener('pointerup', ({ offsetX, offsetY }) => {
    if (press) click((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
    press = undefined;
  });
}

/** The page still scrolls: by a touch that starts upright, and by the wheel until the canvas has the focus. */
export function listenForSteering(canvas: HTMLCanvasElement, steer: Steer): void {
  canvas.tabIndex = 0;
  Object.assign(canvas.style, { touchAction: 'pan-y', cursor: 'grab' });
  followPointers(canvas, steer);

  canvas.addEventListener('keydown', (event) => {
    const move = keys.get(event.key);
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    steer(...move);
  });
  const zoomByWheel = (event: WheelEvent): void => {
    if (document.activeElement !== canvas) return;
    event.preventDefault();
    steer(0, 0, Math.exp(-Math.max(-100, Math.min(event.deltaY, 100)) / 500));
  };
  canvas.addEventListener('wheel', zoomByWheel, { passive: false });
}
