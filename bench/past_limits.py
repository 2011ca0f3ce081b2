"""Writes files that are each past one published limit, and prints a line of JSON on each.

    python bench/past_limits.py FOLDER

It runs as a process of its own, so that its memory does not count towards a measured child's.
"""

import gzip
import json
import struct
import sys
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent / "fuzz"))
import models  # noqa: E402

# What it is, the code that must refuse it, and the file.
Cases = Iterator[tuple[str, str, bytes]]

MIB = 1 << 20


def zeros_in_zlib(mebibytes: int) -> bytes:
    """After a full flush, the same input gives the same bytes, so one piece can be repeated."""
    deflater = zlib.compressobj(9, wbits=-15)
    piece = deflater.compress(bytes(MIB)) + deflater.flush(zlib.Z_FULL_FLUSH)
    checksum = struct.pack(">HH", mebibytes * MIB % 65521, 1)
    return b"\x78\xda" + piece * mebibytes + deflater.flush() + checksum


def triangle(**changes: Any) -> models.Model:
    model = models.Model()
    primitive = {"attributes": {"POSITION": model.positions(models.CORNERS[:3])}}
    model.add("scenes", nodes=[model.add("nodes", mesh=model.add("meshes", primitives=[primitive]))])
    model.document |= changes
    return model


def placed(model: models.Model, nodes: list[dict[str, Any]]) -> bytes:
    model.document |= {"nodes": nodes, "scenes": [{"nodes": list(range(len(nodes)))}]}
    return model.glb()


def with_member(member: bytes) -> bytes:
    model = triangle()
    return models.pack_glb(model.text()[:-1] + b"," + member + b"}", model.binary)


def with_images(file: bytes, count: int) -> bytes:
    model = triangle()
    model.document["images"] = [{"bufferView": model.view(file), "mimeType": "image/png"}] * count
    return model.glb()


def documents() -> Cases:
    yield "A file of 65 MiB", "file_too_large", triangle().glb().ljust(65 * MIB)
    yield "17 MiB of JSON", "json_too_large", with_member(b'"extras":"%s"' % (b"a" * 17 * MIB))
    yield "JSON 7 million deep", "nesting_too_deep", with_member(b'"extras":' + b"[" * 7 * MIB + b"]" * 7 * MIB)
    yield "5 million accessors", "json_too_large", with_member(b'"accessors":[' + b"{}," * 5_000_000 + b"{}]")
    yield "250,000 nodes", "too_many_nodes", placed(triangle(), [{"mesh": 0}] * 250_000)
    chain = [{"children": [number + 1]} for number in range(49_000)]
    yield "Nodes 49,000 deep", "nesting_too_deep", triangle(nodes=[*chain, {"mesh": 0}]).glb()
    yield "250,000 materials", "too_many_materials", triangle(materials=[{}] * 250_000).glb()
    yield "100,000 images", "too_many_images", with_images(models.png(), 100_000)
    yield "A PNG that inflates to 16 GiB", "image_too_large", with_images(models.png(65535, zeros_in_zlib(16384)), 1)


def counts() -> Cases:
    model = triangle()
    model.document["accessors"][0]["count"] = 4_000_000_000
    yield "4 billion vertices claimed of a buffer", "invalid_accessor", model.glb()
    del model.document["accessors"][0]["bufferView"]
    yield "4 billion vertices claimed, with no buffer", "too_many_triangles", model.glb()
    model = triangle()
    model.document["meshes"][0]["primitives"][0]["indices"] = model.accessor("B", [[0], [1], [2]] * 100_000)
    yield "50,000 instances of 100,000 triangles", "too_many_triangles", placed(model, [{"mesh": 0}] * 50_000)
    model = triangle()
    model.document["meshes"][0]["primitives"] *= 50_000
    yield "50,000 instances of 50,000 primitives", "too_many_primitives", placed(model, [{"mesh": 0}] * 50_000)
    doubling = [{"children": [number + 1] * 2} for number in range(100)]
    yield "Nodes that double 100 times", "invalid_hierarchy", triangle(nodes=[*doubling, {"mesh": 0}]).glb()


def rigs() -> Cases:
    model = models.figure(models.BENTO)
    attributes = model.document["meshes"][0]["primitives"][0]["attributes"]
    vertices = model.document["accessors"][attributes["POSITION"]]["count"]
    attributes["JOINTS_1"] = model.accessor("B", [(3, 4, 5, 6)] * vertices)
    attributes["WEIGHTS_1"] = model.accessor("B", [(9, 9, 9, 9)] * vertices, normalized=True)
    yield "Six joints on a vertex", "too_many_influences", model.glb()
    for number in range(1000):
        attributes |= {f"{name}_{number}": attributes[f"{name}_0"] for name in ("JOINTS", "WEIGHTS")}
    yield "1,000 sets of weights", "invalid_skin", model.glb()
    model = models.figure(models.BENTO)
    model.document["skins"] = [{"joints": list(range(10_000))}] * 200
    nodes: list[dict[str, Any]] = [{}] * 10_000
    nodes += [{"mesh": 0, "skin": skin} for skin in range(200)]
    yield "Skins that list 2 million joints", "invalid_skin", placed(model, nodes)


def sl_mesh(block: bytes) -> bytes:
    """Every block is this one."""
    names = (b"high_lod", b"medium_lod", b"low_lod", b"lowest_lod", b"physics_mesh", b"physics_convex", b"skin")
    place = b"{\0\0\0\2k\0\0\0\6offseti\0\0\0\0k\0\0\0\4sizei" + len(block).to_bytes(4) + b"}"
    return b"{\0\0\0\7" + b"".join(b"k" + len(name).to_bytes(4) + name + place for name in names) + b"}" + block


def viewer_assets() -> Cases:
    yield "Mesh blocks that inflate to 4 GiB", "block_too_large", sl_mesh(zeros_in_zlib(4096))
    claim = b"[\xff\xff\xff\xff"
    yield "An LLSD array of 4 billion", "malformed_mesh", sl_mesh(zlib.compress(claim + b"!" * 30 * MIB, 1))
    yield "Binary LLSD 6 million deep", "malformed_mesh", sl_mesh(zlib.compress(b"[\0\0\0\1" * 6 * MIB, 1))
    face = b"k\0\0\0\x08Positionb\0\0\0\6abcdefk\0\0\0\x0cTriangleListb" + (30 * MIB).to_bytes(4) + bytes(30 * MIB)
    level = zlib.compress(b"[\0\0\0\1{\0\0\0\2" + face + b"}]", 1)
    yield "Mesh levels of 5 million triangles", "too_many_triangles", sl_mesh(level)
    nested = b"<array>" * 4000 + b"</array>" * 4000
    yield "XML LLSD 4,000 deep", "malformed_material", b"<llsd><!--GLTF 2.0-->" + nested + b"</llsd>"
    yield "LLSD notation 60,000 deep", "malformed_material", b"<? llsd/notation ?>\n['GLTF 2.0'," + b"[" * 60_000
    for title, code, side, tile in (
        ("JPEG 2000 of 65,536 a side", "image_too_large", 65536, 65536),
        ("JPEG 2000 of 16 million tiles", "malformed_image", 4096, 1),
    ):
        size = struct.pack(">HH8IH", 41, 0, side, side, 0, 0, tile, tile, 0, 0, 1) + b"\7\1\1"
        coding = bytes.fromhex("ff52 000c 00 00 0001 00 00 04 04 00 01  ff5c 0004 40 40")
        yield (
            title,
            code,
            b"\xff\x4f\xff\x51" + size + coding + bytes.fromhex("ff90 000a 0000 0000000f 0001 ff9300 ffd9"),
        )


def tar_header(name: str, size: int) -> bytes:
    entry = tarfile.TarInfo(name)
    entry.size = size
    return gzip.compress(entry.tobuf())


def archive(name: str, pattern: bytes, mebibytes: int, entries: int = 1) -> bytes:
    """Gzip files may be joined end to end, so one compressed piece can be repeated."""
    piece = gzip.compress((pattern * (MIB // len(pattern))).ljust(MIB))
    body = b"".join(tar_header(name.format(number), mebibytes * MIB) + piece * mebibytes for number in range(entries))
    return tar_header("archive.xml", 0) + body + gzip.compress(bytes(1024))


def archives() -> Cases:
    material = "assets/00000000-0000-4000-8000-{:012}_prmat.dat"
    yield "An archive that inflates to 16 GiB", "archive_too_large", archive("terrains/{}.r32", b"\0", 256, 64)
    yield "The same, of materials", "archive_too_large", archive(material, b"\0", 256, 64)
    yield "An entry that claims 7 GiB", "archive_too_large", tar_header("objects/a.xml", 7 << 30)
    yield "An object of 6 million tags", "object_not_found", archive("objects/{}.xml", b"<a/>b", 32)
    yield "An object 11 million deep", "object_not_found", archive("objects/{}.xml", b"<a>", 32)


if __name__ == "__main__":
    cases = (case for kind in (documents, counts, rigs, viewer_assets, archives) for case in kind())
    for number, (title, code, file) in enumerate(cases):
        path = Path(sys.argv[1], f"{number}.oar" if file.startswith(b"\x1f\x8b") else str(number))
        path.write_bytes(file)
        print(json.dumps([title, code, str(path)]))
