"""CoACD at its defaults, on one thread: python run_coacd.py JOB.json RESULT.json"""

import importlib
import json
import sys
import time
from pathlib import Path

import numpy as np

coacd = importlib.import_module("coacd")  # It is in the peers' environment only.
job = json.loads(Path(sys.argv[1]).read_text())
mesh = coacd.Mesh(np.array(job["positions"]), np.array(job["triangles"]))

start = time.process_time()
found = coacd.run_coacd(mesh, max_convex_hull=job["hulls"])
cpu = time.process_time() - start
Path(sys.argv[2]).write_text(json.dumps({"cpu": cpu, "hulls": [positions.tolist() for positions, _ in found]}))
