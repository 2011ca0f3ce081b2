// The viewer's side. Of the manifest it takes only what a region would send: each prim's scale, mesh and materials.
import { Group, Matrix4, Mesh, type MeshStandardMaterial, type Skeleton, SkinnedMesh } from 'three';

import { type Complain, within } from '../decode/faults.ts';
import { decodeMesh, type Face, type MeshAsset } from '../decode/mesh.ts';
import { messageOf } from '../errors.ts';
import type { Level } from '../manifest.ts';
import type { Preview } from '../preview.ts';
import type { Bento } from './bento.ts';
import { stageFromUnitBox } from './placement.ts';
import type { Side } from './side.ts';
import { faceGeometry } from './viewer-geometry.ts';
import { plainMaterial, viewerMaterials } from './viewer-materials.ts';
import { avatarWearing } from './viewer-skin.ts';

export interface ViewerSide extends Side {
  /** Canonical names of the joints that some vertex follows. */
  jointsInUse: string[];
  /** Takes the root prim's unit box to where it rests, which for a worn mesh is true at its first vertex. */
  stageFromUnitBox: Matrix4;
}

interface Prim {
  mesh: MeshAsset;
  materialIds: string[];
}

interface Wearing {
  bindShape: Matrix4;
  skeleton: Skeleton;
}

function readPrims({ manifest, name, source, files }: Preview, complain: Complain): Prim[] {
  const listed = manifest.parts?.map(({ file, faces }) => ({ file, faces, bytes: files.get(file) }));
  return (listed ?? [{ file: name, faces: [], bytes: source }]).flatMap(({ file, faces, bytes }) => {
    try {
      if (!bytes) throw new Error('there is no such asset');
      return { mesh: decodeMesh(bytes, within(file, complain)), materialIds: faces.map((face) => face.material) };
    } catch (error) {
      complain(`${file}: ${messageOf(error)}, so a viewer does not show the mesh.`);
      return [];
    }
  });
}

function jointsFollowed({ skin, levels }: MeshAsset): string[] {
  const followed = new Set<number>();
  for (const face of levels.high) {
    face?.influences?.joints.forEach((joint, i) => face.influences?.weights[i] && followed.add(joint));
  }
  return [...followed].flatMap((index) => skin?.joints[index]?.name ?? []);
}

function restingPlace({ levels }: MeshAsset, { bindShape, skeleton }: Wearing): Matrix4 {
  const joint = levels.high.find((face) => face?.influences)?.influences?.joints[0] ?? 0;
  const [bone, inverseBind] = [skeleton.bones[joint], skeleton.boneInverses[joint]];
  return bone && inverseBind ? bone.matrixWorld.clone().multiply(inverseBind).multiply(bindShape) : bindShape;
}

function drawnFace(face: Face, material: MeshStandardMaterial, onGround: Matrix4, wearing?: Wearing): Mesh {
  const needsTangents = material.normalMap !== null;
  if (!wearing || !face.influences) return new Mesh(faceGeometry(face, onGround, needsTangents), material);
  const mesh = new SkinnedMesh(faceGeometry(face, wearing.bindShape, needsTangents), material);
  mesh.bind(wearing.skeleton, new Matrix4());
  mesh.frustumCulled = false;
  return mesh;
}

/** With an empty `bento` it is not worn, and stands on the ground without its skin. */
export async function viewerSide(preview: Preview, bento: Bento, complain: Complain): Promise<ViewerSide> {
  const materials = await viewerMaterials(preview, complain);
  const plain = plainMaterial();
  const onGround = stageFromUnitBox(preview.manifest);
  const read = readPrims(preview, complain);
  const avatar = avatarWearing(bento.size > 0 ? read.flatMap(({ mesh }) => mesh.skin ?? []) : [], bento, complain);
  const prims = read.map((prim): Prim & { wearing?: Wearing } => {
    const { skin } = prim.mesh;
    if (!skin || bento.size === 0) return prim;
    const bindShape = new Matrix4().fromArray(skin.bindShape);
    return { ...prim, wearing: { bindShape, skeleton: avatar.skeletonFor(skin) } };
  });

  function drawnLevel(level: Level): Group {
    const group = new Group();
    group.name = level;
    for (const { mesh, materialIds, wearing } of prims) {
      mesh.levels[level].forEach((face, i) => {
        if (face) group.add(drawnFace(face, materials.get(materialIds[i] ?? '') ?? plain, onGround, wearing));
      });
    }
    return group;
  }

  const model = new Group();
  const [root] = prims;
  return {
    model,
    jointsInUse: prims.flatMap(({ mesh }) => jointsFollowed(mesh)).flatMap((name) => bento.get(name)?.name ?? []),
    stageFromUnitBox: root?.wearing ? restingPlace(root.mesh, root.wearing) : onGround,
    arrange(level, pose) {
      if (!model.getObjectByName(level)) model.add(drawnLevel(level));
      for (const group of model.children) group.visible = group.name === level;
      return avatar.strike(pose);
    },
  };
}
