import { type Box3, MathUtils, PerspectiveCamera, Sphere, Vector3 } from 'three';

/** Radians from +X about Z, and above the ground. A zoom of 1 fills the frame. */
export interface Orbit {
  azimuth: number;
  elevation: number;
  zoom: number;
}

export const homeOrbit: Orbit = { azimuth: 0.5, elevation: 0.3, zoom: 1 };

/** Focal length, in pixels, of the view that levels of detail are chosen for: 1080 lines and 60 degrees. */
const viewerFocalLength = 540 / Math.tan(Math.PI / 6);

export interface Shot {
  orbit: Orbit;
  /** What to look at. */
  subject: Box3;
  /** The point that zooming in closes on, if not the subject's centre. */
  focus?: Vector3;
  /** All that may be seen. */
  scenery: Box3;
  /** Metres from the subject's centre, for a viewer's size on screen. Null fits the subject to the frame. */
  distance: number | null;
  /** In CSS pixels. */
  width: number;
  height: number;
}

export function turned(orbit: Orbit, right: number, up: number, zoomFactor: number): Orbit {
  return {
    azimuth: orbit.azimuth + right,
    elevation: MathUtils.clamp(orbit.elevation + up, -1.55, 1.55),
    zoom: MathUtils.clamp(orbit.zoom * zoomFactor, 1 / 400, 40),
  };
}

export function focalLengthOf({ distance, width, height }: Shot): number {
  return distance === null ? 1.8 * Math.min(width, height) : viewerFocalLength;
}

/** Near enough that the subject's bounding sphere just fits, so that no turn crops it. */
function fittingDistance(shot: Shot): number {
  const { radius } = shot.subject.getBoundingSphere(new Sphere());
  return radius / Math.sin(Math.atan(Math.min(shot.width, shot.height) / 2 / focalLengthOf(shot)));
}

export function cameraFor(shot: Shot): PerspectiveCamera {
  const { azimuth, elevation, zoom } = shot.orbit;
  const distance = shot.distance ?? fittingDistance(shot) / zoom;
  const target = shot.subject.getCenter(new Vector3());
  if (shot.focus && shot.distance === null && zoom > 1) target.lerp(shot.focus, 1 - 1 / zoom ** 2);
  const { center, radius } = shot.scenery.getBoundingSphere(new Sphere());
  const reach = center.distanceTo(target) + 1.5 * radius;

  const degrees = MathUtils.radToDeg(2 * Math.atan(shot.height / 2 / focalLengthOf(shot)));
  const near = Math.max(distance - reach, distance / 50);
  const camera = new PerspectiveCamera(degrees, shot.width / shot.height, near, distance + reach);
  camera.up.set(0, 0, 1);
  camera.position.set(Math.cos(azimuth), Math.sin(azimuth), Math.tan(elevation)).setLength(distance).add(target);
  camera.lookAt(target);
  camera.updateMatrixWorld();
  return camera;
}
