export const poseLabels = {
  rest: 'At rest',
  armsDown: 'Arms down',
  wave: 'Left arm raised',
  walk: 'Walking',
  sit: 'Sitting',
  fists: 'Fists',
} as const;

export type Pose = keyof typeof poseLabels;

/** Degrees about X, then Y, then Z of the avatar at rest, which faces +X with its left at +Y. */
type Turn = readonly [number, number, number];
type Turns = Record<string, Turn>;

/** The left side's turns, and their mirror image on the right. */
function onBothSides(left: Turns): Turns {
  return Object.fromEntries(
    Object.entries(left).flatMap(([joint, [x, y, z]]) => [
      [`${joint}Left`, [x, y, z]],
      [`${joint}Right`, [-x, y, -z]],
    ]),
  );
}

const armsDown = onBothSides({ mShoulder: [-72, 0, 0], mElbow: [0, 0, -12] });

const curledFingers = Object.fromEntries(
  ['Index', 'Middle', 'Ring', 'Pinky'].flatMap((finger) =>
    [1, 2, 3].map((knuckle): [string, Turn] => [`mHand${finger}${knuckle}`, [-70, 0, 0]]),
  ),
);

/** How each pose turns joints against their parents. src/mesh/fitting/poses.cpp has the same figures. */
export const poseTurns: Record<Pose, Turns> = {
  rest: {},
  armsDown,
  wave: { ...armsDown, mShoulderLeft: [30, 0, 0], mElbowLeft: [55, 0, 0], mHead: [0, 0, 20] },
  walk: {
    mShoulderLeft: [-75, 25, 0],
    mShoulderRight: [75, -25, 0],
    ...onBothSides({ mElbow: [0, 0, -25] }),
    mHipLeft: [0, -28, 0],
    mKneeLeft: [0, 12, 0],
    mHipRight: [0, 16, 0],
    mKneeRight: [0, 28, 0],
  },
  sit: onBothSides({ mShoulder: [-72, 0, 0], mElbow: [0, 0, -65], mHip: [0, -88, 0], mKnee: [0, 88, 0] }),
  fists: onBothSides({
    ...curledFingers,
    mHandThumb2: [-25, 0, 20],
    mHandThumb3: [-35, 0, 30],
    mShoulder: [-40, 0, -20],
    mElbow: [0, 0, -80],
  }),
};
