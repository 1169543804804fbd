"""The materials of glTF, OBJ and URDF files in a camera's images, against the formats' specifications.

A case is a square, and the colours of its quarters. A table's cases stand in a row, so that one picture shows them all.
"""

import base64
import json
import struct
import zlib
from urllib.parse import unquote

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tumble

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
WALL, WHITE, BLACK = (255, 0, 255), (255, 255, 255), (0, 0, 0)
# Top left, top right, bottom left and bottom right, as all quarters are listed.
FLAG = [RED, GREEN, BLUE, YELLOW]
FLAG_JPEG = base64.b64decode(
    "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAIBAQEBAQIBAQECAgICAgQDAgICAgUEBAMEBgUGBgYFBgYGBwkIBgcJBwYGCAsICQoKCgoKBggLDAsK"
    "DAkKCgr/2wBDAQICAgICAgUDAwUKBwYHCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgr/wAARCAAQABAD"
    "AREAAhEBAxEB/8QAFgABAQEAAAAAAAAAAAAAAAAACQgK/8QAFBABAAAAAAAAAAAAAAAAAAAAAP/EABYBAQEBAAAAAAAAAAAAAAAAAAgKCf/EABQR"
    "AQAAAAAAAAAAAAAAAAAAAAD/2gAMAwEAAhEDEQA/AIvFNv4SgW0K4G1pjVhsUQBlQ//Z"
)
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
# glTF counts from the top left of an image.
COORDINATES = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])


def png(quarters):
    """It has an alpha channel if the colours have four parts."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = np.array(quarters, np.uint8).reshape(2, 2, -1).repeat(8, axis=0).repeat(8, axis=1)
    head = struct.pack(">IIBBBBB", 16, 16, 8, {3: 2, 4: 6}[pixels.shape[2]], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def srgb(*linear):
    """Of values above the curve's straight part, or 0."""
    return np.maximum(255 * (1.055 * np.array(linear) ** (1 / 2.4) - 0.055), 0)


def plain(*factor, **material):
    return {"pbrMetallicRoughness": {"baseColorFactor": factor}, **material}


def textured(factor=(1, 1, 1, 1), info=(), **material):
    surface = {"baseColorFactor": factor, "baseColorTexture": {"index": 0, **dict(info)}}
    return {"pbrMetallicRoughness": surface, **material}


def data_uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def gltf(*materials, image=None, uri=None, binary=False, attributes=(), sampler=(), **keys):
    """The files of a square that has a strip for each material, from the left. The model's file comes first."""
    image, views, accessors, buffer = image or png(FLAG), [], [], bytearray()

    def view(data):
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": len(data)})
        buffer.extend(data + bytes(-len(data) % 4))
        return len(views) - 1

    def accessor(values):
        """From a value for each corner of the square, or for each corner of each triangle."""
        values = values[[0, 1, 2, 0, 2, 3]] if len(values) == 4 else values
        is_normalized = values.dtype == np.uint16
        data = values if is_normalized else values.astype("<f4")
        kind = {"componentType": 5123 if is_normalized else 5126, "normalized": is_normalized}
        bounds = {"min": data.min(0).tolist(), "max": data.max(0).tolist()}
        shape = {"count": len(data), "type": f"VEC{data.shape[1]}", **bounds}
        accessors.append({"bufferView": view(data.tobytes()), **kind, **shape})
        return len(accessors) - 1

    def strip(place):
        points = (CORNERS + np.array([place + (1 - len(materials)) / 2, 0, 0])) / (len(materials), 1, 1)
        given = {"POSITION": points, "TEXCOORD_0": COORDINATES, **dict(attributes)}
        return {"attributes": {name: accessor(np.array(own)) for name, own in given.items()}, "material": place}

    kind = "image/jpeg" if image == FLAG_JPEG else "image/png"
    root = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [strip(place) for place in range(len(materials))]}],
        "materials": materials,
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [dict(sampler)],
        "images": [{"bufferView": view(image), "mimeType": kind} if binary else {"uri": uri or data_uri(kind, image)}],
        "bufferViews": views,
        "accessors": accessors,
        "buffers": [{"byteLength": len(buffer)}],
        **keys,
    }
    if not binary:
        root["buffers"][0]["uri"] = data_uri("application/octet-stream", buffer)
        return {"model.gltf": json.dumps(root).encode(), **({unquote(uri): image} if uri else {})}
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return {"model.glb": struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks}


def obj(statements=None, image=None):
    """The files of a square, with a material if there are statements for one."""
    text = "".join(f"v {x} {y} {z}\nvt {x + 0.5} {y + 0.5}\n" for x, y, z in CORNERS) + "f 1/1 2/2 3/3 4/4\n"
    if statements is None:
        return {"model.obj": text.encode()}
    text, library = f"mtllib model.mtl\nusemtl paint\n{text}", f"newmtl paint\n{statements}\n"
    return {"model.obj": text.encode(), "model.mtl": library.encode(), "flag.png": image or png(FLAG)}


def write(folder, files):
    """Returns the path of the first."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return (folder / next(iter(files))).as_posix()


def photograph(text, cases):
    """The quarters of each case's square. The light is even, so that a pixel has its surface's own colour."""
    scene = tumble.loads(f"{text}\n[sky]\nambient = 1\n")
    scene.add("light", color=(0, 0, 0), shadows=False)
    scene.add_collider("cuboid", half_extents=(2 * len(cases), 1, 1), position=(0, 0, -3), color=(1, 0, 1))
    scene.add("camera", name="eye", position=(len(cases) - 0.5, 0, 2), orthographic_height=1)
    picture = tumble.Simulation(scene, 1).render(camera="eye", size=(36 * len(cases), 18))[0]
    return {case: picture[4::9, 4::9][:, 4 * place : 4 * place + 2].reshape(4, 3) for place, case in enumerate(cases)}


def photograph_models(folder, cases):
    text = "version = 1\n[settings]\ngravity = [0, -10, 0]\n"
    for place, (files, _) in enumerate(cases.values()):
        text += f"[[visual]]\nmodel = '{write(folder / str(place), files)}'\nposition = [{2 * place}, 0, 0]\n"
    return photograph(text, cases)


SHARED = """<material name="orange"><color rgba="1 .5 0 1"/></material>
<material name="flag"><texture filename="flag.png"/></material>"""


def robot(folder, cases):
    """A link for each case, which has its mesh's files or a primitive, and then its material."""
    links = ""
    for place, (shape, material, _) in enumerate(cases.values()):
        shape = shape if isinstance(shape, str) else f'<mesh filename="{write(folder / str(place), shape)}"/>'
        # This undoes the turn that gives a glTF mesh Z up.
        roll = -np.pi / 2 if "model.gl" in shape else 0
        links += f"""<link name="link{place}">
          <visual><origin rpy="{roll} 0 0"/><geometry>{shape}</geometry>{material}</visual>
        </link>
        <joint name="joint{place}" type="fixed">
          <parent link="world"/><child link="link{place}"/><origin xyz="{2 * place} 0 0"/>
        </joint>"""
    text = f'<robot name="row">{SHARED}<link name="world"/>{links}</robot>'
    return tumble.load(write(folder, {"row.urdf": text.encode(), "flag.png": png(FLAG)}), visuals=True)


def photograph_links(folder, cases):
    scene = robot(folder, cases)
    scene.configure(gravity=(0, -10, 0))
    return photograph(scene.to_toml(), cases)


def check(seen, expected):
    assert_allclose(seen, np.broadcast_to(expected, (4, 3)), atol=4)


CLAMP, MIRROR = 33071, 33648
FADING = png([(*RED, 255), (*GREEN, 160), (*BLUE, 96), (*YELLOW, 0)])
GLOSSY = "KHR_materials_pbrSpecularGlossiness"

# Its back is red, and its front is green.
CARD = {
    "POSITION": CORNERS[[0, 2, 1, 0, 3, 2, 0, 1, 2, 0, 2, 3]],
    "TEXCOORD_0": [(0.25, 0.25)] * 6 + [(0.75, 0.25)] * 6,
}


def transformed(attributes=(), **transform):
    material = textured(info={"extensions": {"KHR_texture_transform": transform}})
    return gltf(material, attributes=attributes, extensionsUsed=["KHR_texture_transform"])


QUARTER_TURN = (0, 0, np.sqrt(0.5), np.sqrt(0.5))
MODELS = {
    "data URI": (gltf(textured()), FLAG),
    "PNG file": (gltf(textured(), uri="flag.png"), FLAG),
    "JPEG file": (gltf(textured(), image=FLAG_JPEG, uri="flag.jpg"), FLAG),
    "percent-encoded name": (gltf(textured(), uri="my%20maps/gr%C3%BCn%20flag.png"), FLAG),
    "name with a bare space": (gltf(textured(), uri="my flag.png"), FLAG),
    "PNG in GLB": (gltf(textured(), binary=True), FLAG),
    "JPEG in GLB": (gltf(textured(), image=FLAG_JPEG, binary=True), FLAG),
    "texture is sRGB": (gltf(textured(), image=png([(40, 128, 200)] * 4)), (40, 128, 200)),
    "factor is linear": (gltf(plain(0.5, 0.2, 0.05, 1)), srgb(0.5, 0.2, 0.05)),
    "factor multiplies texture": (
        gltf(textured((0.5, 0.2, 0.05, 1))),
        [srgb(0.5, 0, 0), srgb(0, 0.2, 0), srgb(0, 0, 0.05), srgb(0.5, 0.2, 0)],
    ),
    "empty material": (gltf({}), WHITE),
    "two primitives": (gltf(plain(1, 0, 0, 1), plain(0, 1, 0, 1)), [RED, GREEN, RED, GREEN]),
    "two materials of one name": (
        gltf(plain(0, 0, 1, 1, name="paint"), textured(name="paint"), image=png([GREEN] * 4)),
        [BLUE, GREEN, BLUE, GREEN],
    ),
    "material with an empty name": (gltf(plain(0, 1, 0, 1, name="")), GREEN),
    "turned node": (gltf(textured(), nodes=[{"mesh": 0, "rotation": QUARTER_TURN}]), [GREEN, YELLOW, RED, BLUE]),
    "mirrored node": (gltf(textured(), nodes=[{"mesh": 0, "scale": (-1, 1, 1)}]), [GREEN, RED, YELLOW, BLUE]),
    "nested nodes": (
        gltf(
            textured(),
            nodes=[
                {"name": "outer", "children": [1], "matrix": [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]},
                {"name": "inner", "mesh": 0, "translation": (0.25, 0, 0), "scale": (0.6, 0.6, 1)},
            ],
        ),
        [RED, BLUE, WALL, WALL],
    ),
    "back of one side": (gltf(textured(), nodes=[{"mesh": 0, "rotation": (0, 1, 0, 0)}]), WALL),
    "back of two sides": (
        gltf(textured(doubleSided=True), nodes=[{"mesh": 0, "rotation": (0, 1, 0, 0)}]),
        [GREEN, RED, YELLOW, BLUE],
    ),
    "second coordinates": (
        gltf(textured(info={"texCoord": 1}), attributes={"TEXCOORD_1": 1 - COORDINATES}),
        FLAG[::-1],
    ),
    "normalized coordinates": (gltf(textured(), attributes={"TEXCOORD_0": (65535 * COORDINATES).astype("u2")}), FLAG),
    "repeats by default": (gltf(textured(), attributes={"TEXCOORD_0": COORDINATES - 1.5}), FLAG[::-1]),
    "opaque factor": (gltf(plain(0, 1, 0, 0.1)), GREEN),
    "opaque texture": (gltf(textured(), image=png([(*own, 0) for own in FLAG])), FLAG),
    "masked factor above the cutoff": (gltf(plain(0, 1, 0, 0.6, alphaMode="MASK")), GREEN),
    "blended factor": (gltf(plain(0, 1, 0, 0.5, alphaMode="BLEND")), srgb(0.5, 0.5, 0.5)),
    "clear factor": (gltf(plain(0, 1, 0, 0, alphaMode="BLEND")), WALL),
    "OBJ colour": (obj("Kd 1 .5 0"), (255, 128, 0)),
    "OBJ texture": (obj("map_Kd flag.png"), FLAG),
    "OBJ texture in a folder": ({**obj("map_Kd maps/my own.png"), "maps/my own.png": png(FLAG[::-1])}, FLAG[::-1]),
    "offset texture": (transformed(offset=(0.5, 0)), [GREEN, RED, YELLOW, BLUE]),
    "scaled texture": (transformed(offset=(0, 1), scale=(1, -1)), [BLUE, YELLOW, RED, GREEN]),
    # u' = u cos r + v sin r, and v' = v cos r - u sin r.
    "rotated texture": (transformed(rotation=np.pi / 2), [BLUE, RED, YELLOW, GREEN]),
    "transform's coordinates": (transformed({"TEXCOORD_1": 1 - COORDINATES}, texCoord=1), FLAG[::-1]),
    "clamped": (
        gltf(textured(), attributes={"TEXCOORD_0": COORDINATES + (1, 0)}, sampler={"wrapS": CLAMP}),
        [GREEN, GREEN, YELLOW, YELLOW],
    ),
    "mirrored": (
        gltf(textured(), attributes={"TEXCOORD_0": COORDINATES + 1}, sampler={"wrapT": MIRROR}),
        [BLUE, YELLOW, RED, GREEN],
    ),
    "palette's corner": (
        gltf(textured(), attributes={"TEXCOORD_0": 0 * COORDINATES}, sampler={"wrapS": CLAMP, "wrapT": CLAMP}),
        RED,
    ),
    "vertex colours": (gltf(plain(1, 1, 1, 1), attributes={"COLOR_0": [(0.5, 0.2, 0)] * 4}), srgb(0.5, 0.2, 0)),
    "masked factor below the cutoff": (gltf(plain(0, 1, 0, 0.4, alphaMode="MASK")), WALL),
    "masked texture": (gltf(textured(alphaMode="MASK"), image=FADING), [RED, GREEN, WALL, WALL]),
    "own cutoff": (gltf(textured(alphaMode="MASK", alphaCutoff=0.25), image=FADING), [RED, GREEN, BLUE, WALL]),
    "blended texture": (
        gltf(textured(alphaMode="BLEND"), image=FADING),
        [RED, srgb(95 / 255, 160 / 255, 95 / 255), srgb(159 / 255, 0, 1), WALL],
    ),
    "card": (gltf(textured(), attributes=CARD), GREEN),
    "emissive factor": (gltf(plain(0, 0, 0, 1, emissiveFactor=(0, 1, 0))), GREEN),
    "diffuse texture": (
        gltf(
            {"extensions": {GLOSSY: {"diffuseTexture": {"index": 0}}}},
            extensionsUsed=[GLOSSY],
            extensionsRequired=[GLOSSY],
        ),
        FLAG,
    ),
    "OBJ colour multiplies texture": (obj("Kd .5 .5 .5\nmap_Kd flag.png"), np.array(FLAG) / 2),
    "OBJ texture's opacity": (obj("map_Kd flag.png", png([(*RED, 255), (*GREEN, 0)] * 2)), [RED, WALL, RED, WALL]),
    "OBJ texture's offset": (obj("map_Kd -o .5 0 0 flag.png"), [GREEN, RED, YELLOW, BLUE]),
    "OBJ options and a space": ({**obj("map_Kd -s 1 1 1 my own.png"), "my own.png": png(FLAG)}, FLAG),
    "OBJ mask": (
        {**obj("map_Kd flag.png\nmap_d mask.png"), "mask.png": png([WHITE, BLACK] * 2)},
        [RED, WALL, BLUE, WALL],
    ),
    "OBJ black beside a texture": (obj("Kd 0 0 0\nmap_Kd flag.png"), FLAG),
    "vertex colours blend": (
        gltf(plain(1, 1, 1, 1), attributes={"COLOR_0": [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]}),
        [(64, 191, 0), (191, 191, 0), (64, 64, 0), (191, 64, 0)],
    ),
}
BOX = '<box size="1 1 1"/>'
LINKS = {
    "own colour": (BOX, '<material name="sea"><color rgba="0 .5 1 1"/></material>', (0, 128, 255)),
    "shared colour": (BOX, '<material name="orange"/>', (255, 128, 0)),
    "colour of another link": (BOX, '<material name="sea"/>', (0, 128, 255)),
    "translucent": (obj(), '<material name="glass"><color rgba="0 1 0 .5"/></material>', srgb(0.5, 0.5, 0.5)),
    "bare OBJ": (obj(), '<material name="orange"/>', (255, 128, 0)),
    "OBJ's colour": (obj("Kd 0 0 1"), "", BLUE),
    "OBJ's texture": (obj("map_Kd flag.png"), "", FLAG),
    "OBJ's texture before the link's colour": (obj("map_Kd flag.png"), '<material name="orange"/>', FLAG),
    "another OBJ with the same names": (obj("map_Kd flag.png", png(FLAG[::-1])), "", FLAG[::-1]),
    "glTF's texture": (gltf(textured(), uri="flag.png"), "", FLAG),
    "GLB's colours": (gltf(plain(1, 0, 0, 1), plain(0, 1, 0, 1), binary=True), "", [RED, GREEN, RED, GREEN]),
    "own texture": (obj(), '<material name="own"><texture filename="flag.png"/></material>', FLAG),
    "shared texture": (obj(), '<material name="flag"/>', FLAG),
    "texture on a box": (BOX, '<material name="flag"/>', FLAG),
    "colour multiplies texture": (
        obj(),
        '<material name="dim"><color rgba=".5 .5 .5 1"/><texture filename="flag.png"/></material>',
        np.array(FLAG) / 2,
    ),
    "shared colour that a later link redefines": (BOX, '<material name="orange"/>', (255, 128, 0)),
    "redefining link": (BOX, '<material name="orange"><color rgba="0 1 0 1"/></material>', GREEN),
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return photograph_models(tmp_path_factory.mktemp("models"), MODELS)


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    return photograph_links(tmp_path_factory.mktemp("links"), LINKS)


@pytest.mark.parametrize("case", MODELS)
def test_a_model_has_its_files_colours(models, case):
    check(models[case], MODELS[case][-1])


@pytest.mark.parametrize("case", LINKS)
def test_a_urdf_link_has_its_materials_colours(links, case):
    check(links[case], LINKS[case][-1])


def test_a_gltf_image_that_cannot_be_read_draws_a_warning(tmp_path):
    path = write(tmp_path, gltf(textured(), image=b"no image", uri="flag.png"))
    with pytest.warns(tumble.LoadWarning, match="image 0"):
        scene = tumble.loads(f"version = 1\n[[visual]]\nmodel = '{path}'\n")
    assert len(scene.materials) == 1 and not scene.textures


def test_a_urdf_meshs_image_that_cannot_be_read_draws_a_warning(tmp_path):
    with pytest.warns(tumble.LoadWarning, match="image 0"):
        robot(tmp_path, {"": (gltf(textured(), image=b"no image", uri="flag.png"), "", None)})


def test_a_urdf_materials_name_is_the_scenes(tmp_path):
    assert "orange" in robot(tmp_path, {"": (BOX, '<material name="orange"/>', None)}).materials


def test_a_gltf_texture_with_no_source_is_left_out(tmp_path):
    textures = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    path = write(tmp_path, gltf(textured(), textures=textures, extensionsRequired=["EXT_texture_webp"]))
    with pytest.warns(tumble.LoadWarning, match="EXT_texture_webp"):
        tumble.loads(f"version = 1\n[[visual]]\nmodel = '{path}'\n")
