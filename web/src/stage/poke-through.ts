// Where a body comes through a fitted garment, as spots to draw over the model.
import { Group, Mesh, MeshBasicMaterial, type Object3D, SphereGeometry } from 'three';

import type { Fit } from '../manifest.ts';

/** In metres. A deeper place has a larger spot, up to the most. */
const leastRadius = 0.01;
const mostRadius = 0.035;

/** By the name of a pose, its spots on the posed avatar. */
export function pokeThroughSpots(fit: Fit | undefined): ReadonlyMap<string, Object3D> {
  const ball = new SphereGeometry(1, 16, 10);
  const red = new MeshBasicMaterial({ color: 0xdc2626, toneMapped: false, transparent: true, opacity: 0.8 });
  return new Map(
    fit?.poses.map(({ pose, places }) => {
      const spots = new Group();
      for (const { position, depth } of places) {
        const spot = new Mesh(ball, red);
        spot.position.set(...position);
        spot.scale.setScalar(Math.min(leastRadius + depth / 2, mostRadius));
        spots.add(spot);
      }
      return [pose, spots];
    }),
  );
}
