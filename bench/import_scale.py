"""How an import's time and memory grow with the file, in each format.

Run as a program, it writes one model: python import_scale.py FORMAT TRIANGLES FILE
"""

import base64
import json
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from measure import MESHSMITH, measure, print_table, succeeded

FORMATS = ("binary.stl", "text.stl", "binary.ply", "text.ply", "obj", "dae", "binary.fbx", "text.fbx", "gltf")
SIZES = (80_000, 800_000)


def binary_fbx_record(start: int, name: str, values: list[bytes], children: list[tuple[str, bytes]]) -> bytes:
    head = len(name) + 13 + sum(map(len, values))
    inner = b""
    for child, value in children:
        inner += binary_fbx_record(start + head + len(inner), child, [value], [])
    sizes = struct.pack("<IIIB", start + head + len(inner), len(values), sum(map(len, values)), len(name))
    return sizes + name.encode() + b"".join(values) + inner


def binary_fbx(arrays: dict[str, tuple[bytes, int, bytes]]) -> bytes:
    def text(*words: str) -> list[bytes]:
        return [b"S" + struct.pack("<I", len(word)) + word.encode() for word in words]

    def packed(letter: bytes, count: int, data: bytes) -> bytes:
        data = zlib.compress(data, 1)
        return letter + struct.pack("<III", count, 1, len(data)) + data

    file = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 6100)
    for outer, name, values, children in (
        ("Objects", "Model", text("Model::a", "Mesh"), [(key, packed(*rest)) for key, rest in arrays.items()]),
        ("Connections", "Connect", text("OO", "Model::a", "Model::Scene"), []),
    ):
        inner = binary_fbx_record(len(file) + 13 + len(outer), name, values, children)
        file += (
            struct.pack("<IIIB", len(file) + 13 + len(outer) + len(inner), 0, 0, len(outer)) + outer.encode() + inner
        )
    return file


def model_file(kind: str, triangles: int) -> bytes:
    """A bumpy sheet without normals, as a scan is."""
    # numpy is imported here, so that the measuring process stays small: a child starts with its parent's peak.
    import numpy as np

    side = int((triangles / 2) ** 0.5) + 1
    x, y = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]  # type: ignore[misc]
    points = np.stack([x, y, 0.05 * np.sin(40 * x) * np.cos(30 * y)], -1).reshape(-1, 3).astype("<f4")
    cell = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (cell + [0, side, side + 1, 0, side + 1, 1]).reshape(-1, 3).astype("<i4")

    def lines(pattern: str, rows: np.ndarray) -> str:
        return (pattern * len(rows)) % tuple(rows.ravel().tolist())

    ply = f"ply\nformat %s 1.0\nelement vertex {len(points)}\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    ply += f"element face {len(faces)}\nproperty list int int vertex_indices\nend_header\n"
    ended = faces ^ np.array([0, 0, -1], "<i4")
    if kind == "binary.stl":
        facets = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
        facets["corners"] = points[faces]
        return bytes(80) + struct.pack("<I", len(faces)) + facets.tobytes()
    if kind == "binary.ply":
        return (ply % "binary_little_endian").encode() + points.tobytes() + np.insert(faces, 0, 3, 1).tobytes()
    if kind == "binary.fbx":
        vertices, corners = (b"f", points.size, points.tobytes()), (b"i", ended.size, ended.tobytes())
        return binary_fbx({"Vertices": vertices, "PolygonVertexIndex": corners})
    if kind == "text.stl":
        facet = "facet normal 0 0 0\nouter loop\n" + "vertex %.6f %.6f %.6f\n" * 3 + "endloop\nendfacet\n"
        text = f"solid a\n{lines(facet, points[faces])}endsolid\n"
    elif kind == "text.ply":
        text = ply % "ascii" + lines("%.6f %.6f %.6f\n", points) + lines("3 %d %d %d\n", faces)
    elif kind == "obj":
        text = lines("v %.6f %.6f %.6f\n", points) + lines("f %d %d %d\n", faces + 1)
    elif kind == "dae":
        text = f"""<COLLADA><library_geometries><geometry id="g"><mesh><source id="p"><float_array>
            {lines("%.6f %.6f %.6f ", points)}</float_array></source><vertices><input semantic="POSITION" source="#p"/>
            </vertices><triangles><input semantic="VERTEX"/><p>{lines("%d %d %d ", faces)}</p></triangles></mesh>
            </geometry>
            </library_geometries><library_visual_scenes><visual_scene><node><instance_geometry url="#g"/></node>
            </visual_scene></library_visual_scenes></COLLADA>"""
    elif kind == "text.fbx":
        text = f"""; FBX 7.4.0 project file\nObjects: {{ Model: 1, "Model::a", "Mesh" {{ }}
            Geometry: 2, "Geometry::", "Mesh" {{
            Vertices: *{points.size} {{ a: {lines("%.6f,%.6f,%.6f,", points)[:-1]} }}
            PolygonVertexIndex: *{ended.size} {{ a: {lines("%d,%d,%d,", ended)[:-1]} }} }} }}
            Connections: {{ C: "OO",1,0\nC: "OO",2,1 }}"""
    else:
        data = points.tobytes() + faces.tobytes()
        bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
        document = {
            "asset": {"version": "2.0"},
            "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
            "bufferViews": [
                {"buffer": 0, "byteLength": points.nbytes},
                {"buffer": 0, "byteOffset": points.nbytes, "byteLength": faces.nbytes},
            ],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3"} | bounds,
                {"bufferView": 1, "componentType": 5125, "count": faces.size, "type": "SCALAR"},
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        }
        text = json.dumps(document)
    return text.encode()


def run() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for kind in FORMATS:
            model, costs = Path(folder) / f"scan.{kind}", []
            for triangles in SIZES:
                subprocess.run([sys.executable, __file__, kind, str(triangles), model], check=True)
                runs = [succeeded(measure(MESHSMITH, "import", model, "-o", f"{folder}/out.glb")) for _ in range(3)]
                costs.append(min(runs, key=lambda cost: cost.cpu))
            small, large = costs
            growth = f"{large.cpu / small.cpu:.1f}", f"{large.megabytes / small.megabytes:.1f}"
            rows.append(
                (kind, f"{model.stat().st_size / 1e6:.0f}", f"{large.cpu:.2f}", f"{large.megabytes:.0f}", *growth)
            )
    print("## Importing\n")
    print_table(("Format", "File, MB", "CPU s", "Peak MB", "CPU growth", "Memory growth"), rows)


if __name__ == "__main__":
    Path(sys.argv[3]).write_bytes(model_file(sys.argv[1], int(sys.argv[2])))
