"""FBX files, built here, against what the format's own formulas say of them."""

import io
import json
import struct
import zlib
from functools import reduce

import numpy as np
import pytest
from fbx_files import CORNERS, CUBIC, HELD, TICKS, Fbx, Raw, layer, record
from PIL import Image
from readers import validator_complaints
from scipy.spatial.transform import Rotation

from purrform import PurrformError
from purrform.formats.gltf.images import missing_textures
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.primitives import read_weights
from purrform.formats.gltf.writer import glb_pieces, write_document
from purrform.formats.models import read_model

FORMS = [(7400, "text"), (7400, "binary"), (7500, "binary"), (6100, "text"), (6100, "binary")]


@pytest.fixture
def read(tmp_path):
    return lambda fbx, form="text": read_model(fbx.save(tmp_path / "model.fbx", form))


def moved(*offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turned(*degrees, order="xyz"):
    matrix = np.eye(4)
    angles = [degrees["xyz".index(axis)] for axis in order]
    matrix[:3, :3] = Rotation.from_euler(order, angles, degrees=True).as_matrix()
    return matrix


def scaled(*factors):
    return np.diag([*factors, 1.0])


def carried(*matrices, points=CORNERS):
    matrix = reduce(np.matmul, matrices)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def shown(document, seconds=None, take=0):
    """The vertices of a document as a viewer shows them, saved or at a time in a take."""
    document = document.copy()
    animation = {"channels": []} if seconds is None else document.json["animations"][take]
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        times = document.accessor(sampler["input"])[:, 0]
        keys = document.accessor(sampler["output"]).reshape(len(times), -1)
        value = [np.interp(seconds, times, each) for each in keys.T]
        document.json["nodes"][target["node"]][target["path"]] = value
    tree, found = read_tree(document), []
    for index, node in tree.meshes.items():
        mesh = document.json["meshes"][node["mesh"]]
        for primitive in mesh["primitives"]:
            points = document.accessor(primitive["attributes"]["POSITION"]).astype(float)
            shares = node.get("weights", mesh.get("weights", []))
            for share, shape in zip(shares, primitive.get("targets", []), strict=True):
                points += share * document.accessor(shape["POSITION"])
            matrices = tree.world[index]
            if "skin" in node:
                skin = document.json["skins"][node["skin"]]
                binds = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
                palette = np.array([tree.world[n] for n in skin["joints"]]) @ binds.swapaxes(1, 2)
                slots, weights = read_weights(document, primitive["attributes"])
                matrices = np.einsum("vk,vkij->vij", weights, palette[slots])
            found.append((matrices @ np.insert(points, 3, 1, axis=1)[..., None])[:, :3, 0])
    return np.vstack(found)


def assert_same_points(found, expected):
    apart = np.linalg.norm(found[:, None] - expected, axis=2)
    assert max(apart.min(0).max(), apart.min(1).max()) < 1e-4 * abs(expected).max()


def complaints(document, folder):
    write_document(document, folder / "converted.glb")
    return validator_complaints(folder / "converted.glb")


def plate(version=7400, **properties):
    fbx = Fbx(version)
    model = fbx.model("Plate", subtype="Mesh", **properties)
    return fbx, model, fbx.mesh(model)


def limb(version=7400):
    """Two bones, saved with the second bent away from the pose in which a mesh was bound."""
    fbx = Fbx(version)
    hip = fbx.model("Hip", LclTranslation=(0, 1, 0))
    knee = fbx.model("Knee", hip, LclTranslation=(2, 0, 0), LclRotation=(0, 0, 30))
    body = fbx.model("Body", subtype="Mesh", LclTranslation=(0, 0, 5))
    clusters = {hip: (moved(0, 1, 0), {0: 1, 1: 0.2}), knee: (moved(2, 1, 0), {1: 0.2, 2: 1})}
    fbx.skin(fbx.mesh(body), clusters, moved(0, 0, 5))
    if version < 7000:
        fbx.old_take("Bend", knee, "R", "Z", [0, 0.0, "L", TICKS, 90.0, "L"])
    else:
        fbx.take("Rig|Rig|Bend|BaseLayer", {(knee, "Lcl Rotation", "Z"): [0, 90]})
    return fbx


def bent(degrees):
    still = carried(moved(0, 0, 5))
    swung = carried(moved(2, 1, 0), turned(0, 0, degrees), moved(-2, -1, 5))
    return still + np.array([[0], [0.5], [1], [0]]) * (swung - still)


@pytest.mark.parametrize(("version", "form"), FORMS)
def test_a_skin_follows_its_saved_pose_and_its_take(read, version, form):
    document = read(limb(version), form)
    assert_same_points(shown(document), bent(30))
    assert_same_points(shown(document, 0.5), bent(45))
    assert [each["name"] for each in document.json["animations"]] == ["Bend"]
    names = {n: node["name"] for n, node in enumerate(document.json["nodes"])}
    parents = {names[n]: names.get(up) for n, up in read_tree(document).parents.items()}
    assert (parents["Knee"], parents["Hip"]) == ("Hip", "RootNode")


def test_a_file_gives_the_same_valid_gltf_each_time(read, tmp_path):
    first, second = read(limb()), read(limb())
    assert b"".join(glb_pieces(first)) == b"".join(glb_pieces(second))
    assert complaints(first, tmp_path) == []


def test_units_and_axes_are_converted_and_recorded(read):
    fbx = limb()
    fbx.settings = {"UnitScaleFactor": 2.54, "UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}
    document = read(fbx)
    assert_same_points(shown(document), 0.0254 * bent(30)[:, [0, 2, 1]] * (1, 1, -1))
    source = document.json["extras"]["purrform"]["source"]
    assert [source[each] for each in ("right", "up", "front")] == ["+X", "+Z", "-Y"]
    assert source["metres_per_unit"] == pytest.approx(0.0254)


@pytest.mark.parametrize(
    ("number", "order"), list(enumerate(["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"]))
)
def test_pivots_and_extra_rotations_act_in_the_formats_order(read, number, order):
    move, offset, pivot, shift, centre, nudge = np.random.default_rng(number).normal(size=(6, 3))
    fbx, model, _ = plate(
        **{"LclTranslation": move, "LclRotation": (10, 20, 30), "LclScaling": (1, -2, 3)},
        **{"RotationOffset": offset, "RotationPivot": pivot, "RotationOrder": number},
        **{"ScalingOffset": shift, "ScalingPivot": centre, "RotationActive": 1},
        **{"PreRotation": (40, 50, 60), "PostRotation": (5, 70, 9)},
        **{"GeometricTranslation": nudge, "GeometricRotation": (0, 90, 0)},
    )
    fbx.mesh(fbx.model("Child", model, "Mesh", InheritType=1))
    fbx.take("Spin", {(model, "Lcl Rotation", "X"): [10, 130]})
    document = read(fbx)
    for seconds, angle in ((None, 10), (0.5, 70)):
        turn = turned(40, 50, 60) @ turned(angle, 20, 30, order=order) @ turned(5, 70, 9).T
        own = moved(*move + offset + pivot) @ turn @ moved(*shift + centre - pivot)
        own = own @ scaled(1, -2, 3) @ moved(*-centre)
        expected = np.vstack([carried(own, moved(*nudge), turned(0, 90, 0)), carried(own)])
        assert_same_points(shown(document, seconds), expected)


def test_a_rigid_parts_node_is_at_its_pivot(read):
    fbx, _, _ = plate(RotationPivot=(4, 2, 0), LclRotation=(0, 0, 90))
    assert read_tree(read(fbx)).world[1][:3, 3] == pytest.approx([4, 2, 0])


@pytest.mark.parametrize("inheriting", range(3))
def test_each_way_of_inheriting_scale(read, inheriting):
    fbx = Fbx()
    parent = fbx.model("Parent", LclScaling=(2, 1, 1))
    pose = {"LclTranslation": (1, 0, 0), "LclRotation": (0, 0, 90), "InheritType": inheriting}
    fbx.mesh(fbx.model("Child", parent, "Mesh", **pose))
    fbx.take("Stretch", {(parent, "Lcl Scaling", "X"): [2, 3]})
    document = read(fbx)
    for seconds, length in ((None, 2), (1, 3)):
        turn, stretch = turned(0, 0, 90), scaled(length, 1, 1)
        linear = (turn @ stretch, stretch @ turn, turn)[inheriting]
        assert_same_points(shown(document, seconds), carried(moved(length, 0, 0), linear))


def test_more_than_four_weights_are_kept(read, tmp_path):
    fbx, _, geometry = plate()
    bones = [fbx.model(f"Bone{n}", LclTranslation=(0, n, 0)) for n in range(6)]
    fbx.skin(geometry, dict.fromkeys(bones, (np.eye(4), dict.fromkeys(range(4), 0.1))))
    assert_same_points(shown(document := read(fbx)), carried(moved(0, 2.5, 0)))
    assert complaints(document, tmp_path) == []


@pytest.mark.parametrize("form", ["text", "binary"])
@pytest.mark.parametrize(
    ("shape", "halfway"),
    [
        ({"flags": HELD}, 0),
        ({"flags": CUBIC, "slopes": (4, 0)}, 1.5),
        ({"flags": CUBIC | 0x3000000, "slopes": (4, 0), "weights": (4999, 4999)}, 1.75),
    ],
)
def test_curves_keep_their_shapes(read, form, shape, halfway):
    fbx, model, _ = plate()
    fbx.take("Rise", {(model, "Lcl Translation", "Y"): [0, 2]}, **shape)
    assert_same_points(shown(read(fbx, form), 0.5), carried(moved(0, halfway, 0)))


@pytest.mark.parametrize("form", ["text", "binary"])
def test_old_keys_of_every_length_are_told_apart(read, form):
    fbx, model, _ = plate(6100)
    keys = [0, 0.0, "U", "s", 4.0, 0.0, "a", 0.5, 0.5, TICKS, 2.0, "C", "s", 2 * TICKS, 5.0]
    fbx.old_take("Rise", model, "T", "Y", [*keys, "U", "s", 0.0, 0.0, "n"])
    document = read(fbx, form)
    for seconds, height in ((0.5, 1.75), (1.5, 2), (2, 5)):
        assert_same_points(shown(document, seconds), carried(moved(0, height, 0)))


def test_a_blend_shape_has_its_saved_weight_and_its_keys(read, tmp_path):
    fbx, _, geometry = plate()
    shapes = fbx.add("Deformer", "Face", "BlendShape", to=geometry)
    blink = fbx.add("Deformer", "Face.Blink", "BlendShapeChannel", to=shapes, DeformPercent=25.0)
    moves = [record("Indexes", np.int32([2])), record("Vertices", np.array([0.0, 0, 4]))]
    fbx.add("Geometry", "Blink", "Shape", moves, to=blink)
    fbx.take("Blink", {(blink, "DeformPercent", "DeformPercent"): [0, 100]})
    document = read(fbx, "binary")
    for seconds, share in ((None, 0.25), (0.5, 0.5)):
        assert_same_points(
            shown(document, seconds), CORNERS + np.outer([0, 0, 4 * share, 0], [0, 0, 1])
        )
    assert complaints(document, tmp_path) == []


@pytest.mark.parametrize("form", ["text", "binary"])
def test_materials_have_embedded_neighbouring_or_missing_textures(read, tmp_path, form):
    Image.new("RGB", (2, 2), "red").save(embedded := io.BytesIO(), "TGA")
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "eye.png")
    fbx = Fbx()
    body = fbx.model("Body", subtype="Mesh")
    layers = [
        layer("UV", "UV", [0.0, 0, 1, 0, 1, 0.25], indices=[0, 1, 2] * 3),
        layer("Normal", "Normals", np.tile([0.0, 0, 2], 4), "ByVertice"),
        layer("Material", "Materials", np.int32([0, 1, 2]), "ByPolygon"),
    ]
    fbx.mesh(body, faces=[(0, 1, 2), (0, 2, 3), (1, 2, 3)], layers=layers)
    for name, content in (("Coat", embedded.getvalue()), ("Eye", None), ("Claw", None)):
        material = fbx.add("Material", name, to=body, DiffuseColor=(0.5, 0.25, 0))
        fbx.texture(material, f"C:\\Users\\ann\\{name}.png", content)
    fbx.texture(material, "eye.png", slot="NormalMap")
    document = read(fbx, form)

    surfaces = [each["pbrMetallicRoughness"] for each in document.json["materials"]]
    pictures = [document.view(each["bufferView"]) for each in document.json["images"]]
    colours = [Image.open(io.BytesIO(each)).getpixel((0, 0)) for each in pictures]
    assert colours == [(255, 0, 0), (0, 0, 255), (255, 255, 255)]
    assert [each["baseColorFactor"][0] for each in surfaces] == [1, 1, 0.5]
    assert "'Claw.png'" in missing_textures(document)[0]
    assert "ann" not in json.dumps(document.json)
    first = document.json["meshes"][0]["primitives"][0]["attributes"]
    assert document.accessor(first["TEXCOORD_0"]).tolist() == [[0, 1], [1, 1], [1, 0.75]]
    assert complaints(document, tmp_path) == []


def test_only_the_finest_visible_meshes_are_shown(read):
    fbx = Fbx()
    for name in ("Wolf_LOD1", "Wolf_LOD0", "UCX_Wolf", "Collar", "Saddle"):
        fbx.mesh(fbx.model(name, subtype="Mesh", Visibility=float(name != "Saddle")))
    assert [node["name"] for node in read_tree(read(fbx)).meshes.values()] == [
        "Wolf_LOD0",
        "Collar",
    ]


def test_the_boxes_drawn_for_bones_are_left_out(read):
    fbx, model, geometry = plate()
    fbx.add("Material", "Coat", to=model)
    bone, control, eye = (fbx.model(name, subtype="Mesh") for name in ("Bone", "Control", "Eye"))
    fbx.add("Material", "Iris", to=eye)
    for each in (bone, control, eye):
        fbx.mesh(each)
    fbx.skin(geometry, {bone: (np.eye(4), dict.fromkeys(range(4), 1))})
    assert {node["name"] for node in read_tree(read(fbx)).meshes.values()} == {"Plate", "Eye"}


def test_a_name_in_an_old_encoding_stays_readable(tmp_path):
    (path := tmp_path / "old.fbx").write_bytes(limb().text().replace(b"Knee", b"Kn\xf6chel"))
    assert "Knöchel" in [node["name"] for node in read_model(path).json["nodes"]]


def test_a_loop_of_parents_or_a_file_with_no_mesh_is_refused(read):
    fbx = Fbx()
    first, second = fbx.add("Model", "First"), fbx.add("Model", "Second")
    with pytest.raises(PurrformError, match="has no mesh in it"):
        read(fbx)
    fbx.connect(first, second)
    fbx.connect(second, first)
    with pytest.raises(PurrformError, match="in a loop"):
        read(fbx)


@pytest.mark.parametrize(
    ("name", "code", "claimed", "message"),
    [
        ("Vertices", b"d", 12, "not as long as it says"),
        ("Vertices", b"d", 2**32 - 1, "numbers in one array"),
        ("PolygonVertexIndex", b"i", 6_000_003, "2,000,001 triangles"),
    ],
)
def test_an_array_is_not_inflated_past_its_limit(read, name, code, claimed, message):
    fbx, _, geometry = plate()
    bomb = zlib.compress(bytes(10**6))
    values = next(each[1] for each in fbx.objects[geometry][2] if each[0] == name)
    values[:] = [Raw(code + struct.pack("<III", claimed, 1, len(bomb)) + bomb)]
    with pytest.raises(PurrformError, match=message):
        read(fbx, "binary")


def test_too_many_joints_levels_or_frames_are_refused(read, tmp_path):
    fbx, model, geometry = plate()
    fbx.take("Age", {(model, "Lcl Translation", "Y"): [0, 2]}, seconds=10**6)
    with pytest.raises(PurrformError, match="poses of nodes"):
        read(fbx)
    fbx.skin(geometry, {fbx.model(f"B{n}"): (np.eye(4), {n % 4: 1}) for n in range(1001)})
    with pytest.raises(PurrformError, match="1,001 joints"):
        read(fbx, "binary")
    (path := tmp_path / "deep.fbx").write_bytes(b"A: {" * 10**5)
    with pytest.raises(PurrformError, match="levels of nesting"):
        read_model(path)


@pytest.mark.parametrize(("version", "form"), FORMS)
def test_a_damaged_file_is_refused_or_read_whole(tmp_path, version, form):
    whole, random = getattr(limb(version), form)(), np.random.default_rng(version)
    path = tmp_path / "damaged.fbx"
    for length in (0, 10, 30, len(whole) // 2, len(whole) - 40):
        path.write_bytes(whole[:length])
        with pytest.raises(PurrformError, match="cannot be read as FBX"):
            read_model(path)
    for _ in range(40):
        changed = np.frombuffer(whole, "u1").copy()
        changed[random.integers(len(whole), size=3)] = random.integers(256, size=3)
        path.write_bytes(changed)
        try:
            document = read_model(path)
        except PurrformError:
            continue
        assert b"".join(glb_pieces(document)).startswith(b"glTF")
