// V-HACD 4 at its defaults: node vhacd.js JOB.json RESULT.json
import { readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';

import { ConvexMeshDecomposition } from 'vhacd-js/lib/vhacd.js';

const job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const mesh = { positions: Float64Array.from(job.positions.flat()), indices: Uint32Array.from(job.triangles.flat()) };
const decomposer = await ConvexMeshDecomposition.create();

const start = process.cpuUsage();
const found = decomposer.computeConvexHulls(mesh, { maxHulls: job.hulls });
const { user, system } = process.cpuUsage(start);

const hulls = found.map(({ positions }) =>
  Array.from({ length: positions.length / 3 }, (_, i) => [...positions.subarray(3 * i, 3 * i + 3)]),
);
writeFileSync(process.argv[3], JSON.stringify({ cpu: (user + system) / 1e6, hulls }));
