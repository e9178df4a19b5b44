"""Materials as strangers write them, each on a card that hangs from the cat's root."""

import dataclasses
import io

import numpy as np
import pytest
from PIL import Image

from purrform.body.loader import load_rig
from purrform.formats.gltf.document import Document
from purrform.geometry.quaternions import IDENTITY
from purrform.render.camera import Camera
from purrform.render.materials import solid_triangles
from purrform.render.renderer import Renderer
from purrform.render.toon import Drawing, Toon
from purrform.rig.materials import MaterialReader
from purrform.rig.model import Material, Part
from purrform.stage.stage import Stage

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
UNLIT = {"KHR_materials_unlit": {}}
TEXTURED = {"baseColorTexture": {"index": 0}}


def picture(*texels, kind="PNG"):
    encoded = io.BytesIO()
    Image.fromarray(np.array([texels], np.uint8)).save(encoded, kind, lossless=True)
    return encoded.getvalue()


def card(material, image=None, sampler=None, texture=None, z=0.0, **attributes):
    """A metre square that faces +Z, as a part, and the notes on reading it."""
    document = Document()
    document.add("materials", material)
    document.add("samplers", {"magFilter": 9728} | (sampler or {}))
    document.add("textures", {"sampler": 0} | (texture or {"source": 0}))
    document.add("images", {} if image is None else {"bufferView": document.add_view(image)})
    given = {"TEXCOORD_0": SQUARE} | attributes
    stored = {name: document.add_accessor(np.array(v, float)) for name, v in given.items()}
    bare = Part(
        positions=np.column_stack([SQUARE, np.full(4, z)]),
        normals=np.tile([0.0, -1.0, 0.0], (4, 1)),  # wrong, and unused since it has no NORMAL
        uvs=None,
        triangles=np.array([(0, 1, 2), (0, 2, 3)]),
        joints=np.zeros((4, 4), int),
        weights=np.tile([1.0, 0, 0, 0], (4, 1)),
        material=Material(),
    )
    wardrobe = MaterialReader(document)
    return wardrobe.apply(bare, {"material": 0, "attributes": stored}), wardrobe.notes


def lit(*parts):
    """The colours of the cards' four quarters, from left to right."""
    rig = dataclasses.replace(load_rig(), parts=parts)
    rest, camera = rig.skeleton.rest, Camera((0.5, 0.5, 3), (0.5, 0.5, 0), ortho_height=1.0)
    with Renderer(rig, Stage(), (32, 32)) as renderer:
        return renderer.draw(rest, np.tile(IDENTITY, (len(rest), 1)), camera)[12, 4::8].astype(int)


def drawn(*parts):
    """The same as a cartoon, with alpha."""
    points = 32 * np.concatenate([part.positions for part in parts])
    drawing = Drawing(points, 0 * points, 0 * points[:, 0], np.zeros((2, 4)), np.ones((2, 4)), 0)
    with Toon(dataclasses.replace(load_rig(), parts=parts), (32, 32), 40, 1, np.ones(3)) as toon:
        return np.asarray(toon.draw(drawing))[12, 4::8].astype(int)


def near(found, *wanted, by=6):
    return abs(np.subtract(found, wanted)).max() <= by


@pytest.mark.parametrize(
    ("wrap", "wanted"),
    [(10497, (RED, BLUE, RED, BLUE)), (33648, (RED, BLUE, BLUE, RED)), (33071, (RED, *[BLUE] * 3))],
)
def test_a_palette_is_sampled_through_its_own_coordinates_transform_and_wrap(wrap, wanted):
    turned = {"KHR_texture_transform": {"rotation": np.pi / 2, "scale": [1, 2], "offset": [1, 0]}}
    surface = {"baseColorTexture": {"index": 0, "texCoord": 1, "extensions": turned}}
    material = {"pbrMetallicRoughness": surface, "extensions": UNLIT}
    part, _ = card(material, picture(RED, BLUE), {"wrapS": wrap}, TEXCOORD_1=SQUARE[:, ::-1] - 0.5)
    assert near(lit(part), *wanted)
    assert drawn(part)[:, :3].argmax(axis=1).tolist() == np.argmax(wanted, axis=1).tolist()


def test_factor_texture_and_vertex_colours_multiply():
    surface = TEXTURED | {"baseColorFactor": [1, 1, 0, 1]}
    material = {"pbrMetallicRoughness": surface, "extensions": UNLIT}
    part, _ = card(material, picture((255, 255, 255, 0)), COLOR_0=[(0.214, 1, 1)] * 4)
    assert near(lit(part), (128, 255, 0))  # and an opaque material's alpha is ignored
    assert near(drawn(part), (128, 255, 0, 255))


def test_a_mask_cuts_holes_and_a_blend_shows_what_is_behind():
    green = {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}, "extensions": UNLIT}
    behind, _ = card(green, z=-0.1)
    fur = picture(*((*RED, alpha) for alpha in (0, 64, 191, 255)))
    material = {"pbrMetallicRoughness": TEXTURED, "extensions": UNLIT}
    mask, _ = card(material | {"alphaMode": "MASK", "alphaCutoff": 0.2}, fur)
    blend, _ = card(material | {"alphaMode": "BLEND"}, fur)
    assert near(lit(mask, behind), GREEN, RED, RED, RED)
    assert near(lit(blend, behind), GREEN, (64, 191, 0), (191, 64, 0), RED)
    assert drawn(blend)[[0, 3], 3].tolist() == [0, 255]


def test_glass_is_seen_through_and_casts_no_shadow():
    glass, _ = card({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})
    assert not len(solid_triangles(glass))
    assert (lit(glass)[:, 0] > 150).all()


def test_a_metal_without_normals_is_lit_flat_and_a_glow_is_added():
    surface = {"baseColorFactor": [0, 0, 1, 1], "metallicFactor": 1}
    glow = {"emissiveFactor": [1, 0, 0], "emissiveTexture": {"index": 0}}
    part, _ = card({"pbrMetallicRoughness": surface} | glow, picture((0, 0, 0), WHITE))
    facing = dataclasses.replace(part, normals=np.tile([0, 0, 1.0], (4, 1)), faceted=False)
    colours = lit(part)
    assert near(colours, *lit(facing))
    assert colours[:, 2].min() > 200
    assert colours[0, 0] < 30 < 220 < colours[3, 0]


def test_specular_glossiness_and_webp_are_read():
    glossy = {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}}
    webp = {"extensions": {"EXT_texture_webp": {"source": 0}}}
    part, notes = card({"extensions": glossy | UNLIT}, picture(GREEN, kind="WEBP"), texture=webp)
    assert not notes
    assert near(lit(part), GREEN)


@pytest.mark.parametrize(
    "image", [None, b"\xabKTX 20", picture(RED)[:-20], picture(*[RED, BLUE] * 99, kind="JPEG")[:-9]]
)
def test_a_missing_or_broken_texture_is_only_a_note(image):
    glow = {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}
    part, notes = card({"name": "pelt", "pbrMetallicRoughness": TEXTURED} | glow, image)
    assert part.material.texture is None
    assert not any(part.material.glow)
    assert len(notes) == 1
    assert "'pelt'" in notes[0]


def test_a_cartoon_culls_an_outline_that_is_modelled_inside_out():
    coat, _ = card({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}})
    hull, _ = card({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}}, z=0.1)
    assert near(
        drawn(coat, dataclasses.replace(hull, triangles=hull.triangles[:, ::-1])), (*RED, 255)
    )
