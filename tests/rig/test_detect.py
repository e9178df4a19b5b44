from functools import cache
from pathlib import Path

import mutations
import numpy as np
import pytest
from beasts import BUILDS, beast
from mutants import LEGS, Mutant, faults
from mutations import MUTATIONS, mutated
from trimmings import TRIMMINGS, mix

from purrform import PurrformError
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.detect.detector import find_map
from purrform.rig.loader import CAT

SHARED = Path(__file__).parents[3] / "shared" / "data" / "rigs"
# The ends of the spine, the head, the tail's base, and the ends of the left legs.
KNOWN = {
    "khronos_fox.glb": "b_Hip_01 b_Spine02_03 b_Head_05 b_Tail01_012 b_LeftLeg01_015 "
    "b_LeftFoot02_018 b_LeftUpperArm_09 b_LeftHand_011",
    **dict.fromkeys(
        ("m2m_fox.glb", "m2m_cat.glb"),
        "Hips Spine_2.001 Head Tail_Base Back_Leg_Pelvis_L Back_Leg_Tip_L Front_Leg_Shoulder_L "
        "Front_Leg_Tip_L",
    ),
    "quaternius_husky.glb": "Back Torso2 Head Tail1 BackShoulder.L FFB.L_end FrontShoulder.L "
    "FF.L_end",
    "quaternius_cat_quantized.glb": "Body Body Head Tail BackLeg.L BackLeg.L_end FrontLeg.L "
    "FrontLeg.L_end",
    **dict.fromkeys(
        ("toon_cat/scene.gltf", "toon_cat_draco.glb"),
        "torso_02 spine.02_013 head_018 tail_07 thigh.B.L_03 foot.B.L_06 leg.upper.F.L_014 "
        "foot.F.L_016",
    ),
}


@cache
def cat():
    """The built-in cat, and the map that it was made with."""
    document = read_gltf(CAT)
    own = document.json["extras"]["purrform"]["anatomy"]
    return document, own | {"legs": {name: [*own["legs"][name].values()] for name in LEGS}}


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip("needs the shared rigs")
    return read_gltf(SHARED / name)


@pytest.mark.parametrize(
    "mutation", [*MUTATIONS, *TRIMMINGS], ids=lambda mutation: mutation.__name__
)
def test_the_nameless_cat_is_found_however_it_is_rigged(mutation):
    document, truth, _ = mutated(*cat(), 1, [mutation])
    assert faults(find_map(document).map, truth) == []


@pytest.mark.parametrize("seed", range(6))
def test_mixed_mutations_of_the_cat_are_found(seed):
    document, truth, changes = mutated(*cat(), seed, mix(seed))
    assert faults(find_map(document).map, truth) == [], changes


@pytest.mark.parametrize("changes", ["bound_mid_stride control_chains", "long_ears mid_stride"])
def test_legs_in_a_stride_are_not_tied_together_nor_passed_over_for_ears(tmp_path, changes):
    made = beast(tmp_path)
    changes = [getattr(mutations, name) for name in changes.split()]
    document, truth, _ = mutated(read_gltf(made.path), made.map, 0, changes)
    assert faults(find_map(document).map, truth) == []


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    "rigging",
    [
        {"bones": 2, "spine": 1, "neck": 0, "tail": 0, "unit": 100},
        {"bones": 7, "rooted_at": 3, "stride": "bound", "floor": True},
        {"loose": ("paws", "hind", "tail"), "poles": True, "straight": True, "stride": "saved"},
        {"bones": 3, "neck": 0, "head": False, "skins": 2},
    ],
    ids=["sparse", "dense", "loose", "headless"],
)
def test_other_builds_are_found_exactly(tmp_path, build, rigging):
    made = beast(tmp_path, build, rolls=0, names=lambda n, _: f"Bone.{n:03}", **rigging)
    found = find_map(read_gltf(made.path)).map
    assert {part: found[part] for part in made.map} == made.map


def test_wrong_names_do_not_outweigh_the_shape():
    mutant = Mutant(*cat())
    swaps = {"head": "tail", "tail_1": "head", "thigh_L": "arm_R", "forearm_L": "hind_leg_R"}
    mutant.names = {node: swaps.get(name, name) for node, name in mutant.names.items()}
    document, truth = mutant.build()
    assert faults(find_map(document).map, truth) == []


def test_the_jaw_and_ears_are_found_without_names_but_not_told_from_horns():
    mutant = Mutant(*cat())
    mutant.names = {node: f"n{node}" for node in mutant.names}
    document, _ = mutant.build()
    found, own = find_map(document).map, cat()[1]
    names = [document.json["nodes"][node]["name"] for node in (found["jaw"], *found["ears"])]
    assert names == [f"n{node}" for node in (own["jaw"], *own["ears"])]
    assert "ears" not in find_map(mutated(*cat(), 0, [mutations.horns])[0]).map


def test_an_animal_alike_at_both_ends_is_doubted_in_a_note():
    post = [(0.1, 0, 0), (0.1, -0.5, 0), (0.1, -1, 0)]
    found = find_map(figure((1, post), (4, post), trunk=LEVEL))
    assert found.confidence["forward"] < 0.7 < found.confidence["up"]
    assert "unsure of" in found.notes[0]
    assert min(find_map(cat()[0]).confidence.values()) > 0.9


def test_pins_turn_an_animal_round_and_the_rest_follows():
    document, own = cat()
    found = find_map(document, {"LF": own["legs"]["RH"][-1]})
    assert found.map["forward"] == [0, 0, -1]
    assert found.map["legs"]["RH"][:5] == own["legs"]["LF"]
    assert found.map["head"] in own["tail"]
    assert found.confidence["LF"] == 1
    assert find_map(document, {"tail": own["head"]}).map["forward"] == [0, 0, -1]


def test_pins_choose_the_head_or_say_that_a_part_is_absent():
    document, own = cat()
    for node in (own["ears"][0], own["jaw"], own["head"]):
        assert find_map(document, {"head": node}).map["head"] == own["head"]
    assert find_map(document, {"head": own["neck"][1]}).map["neck"] == own["neck"][:1]
    found = find_map(document, {"head": None, "tail": None}).map
    assert (found["head"], found["tail"], found["spine"]) == (None, [], own["spine"])


def test_a_pin_makes_a_leg_of_what_was_passed_over():
    mutant = Mutant(*cat())
    mutations.long_ears(mutant)
    document, _ = mutant.build()
    node = {spec.get("name"): n for n, spec in enumerate(document.json["nodes"])}
    legs = find_map(document, {"LF": node["lobe_L1"]}).map["legs"]
    assert legs["RF"] == [node[f"lobe_R{n}"] for n in range(3)]


@pytest.mark.parametrize(
    ("pins", "message"),
    [
        (lambda own: {"LH": own["legs"]["RH"][1]}, "it is on the right hind leg"),
        (lambda own: {"LH": own["spine"][3]}, "without four separate legs"),
        (lambda own: {"LH": own["legs"]["LH"][0], "LF": own["legs"]["LH"][1]}, "four separate"),
        (lambda own: {"LH": None}, "no node None"),
        (lambda own: {"head": 9999}, "no node 9999"),
        (lambda own: {"wing": 1}, "no part 'wing'"),
    ],
)
def test_impossible_pins_are_refused(pins, message):
    with pytest.raises(PurrformError, match=message):
        find_map(cat()[0], pins(cat()[1]))


def figure(*pairs, trunk):
    """An animal of tubes: a trunk along a polyline, and pairs of limbs from its bones."""
    made = Mutant(*cat())
    made.hip, made.triangles = 1.0, made.triangles[:0]
    bones = made.add_limb("trunk", None, trunk, 0.15)
    for bone, line in pairs:
        made.add_pair("limb", bones[bone], line, 0.05)
    return made.build()[0]


LEG = [(0.1, 0, 0), (0.1, -0.5, 0.05), (0.1, -0.95, 0), (0.1, -0.97, 0.2)]
UPRIGHT = [(0, 1, 0), (0, 1.25, 0), (0, 1.5, 0), (0, 1.6, 0), (0, 1.9, 0)]
LEVEL = [(0, 1, 0.45 * n) for n in range(6)]


@pytest.mark.parametrize(
    "arm",
    [
        [(0.15, 0, 0), (0.45, 0, 0), (0.75, 0, 0), (0.9, 0, 0)],
        [(0.2, 0, 0), (0.3, -0.3, 0), (0.35, -0.6, 0), (0.35, -0.75, 0)],
        [(0.2, 0, 0), (0.2, 0, 0.3), (0.2, 0, 0.6), (0.2, 0, 0.75)],
    ],
    ids=["out", "down", "ahead"],
)
def test_a_person_is_refused(arm):
    with pytest.raises(PurrformError, match=r"two legs.*standing on all fours"):
        find_map(figure((0, LEG), (2, arm), trunk=UPRIGHT))


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([(1, LEG), (3, np.multiply(LEG, (1, 0.4, 1)))], "two legs"),
        ([(1, LEG), (2, [(0.1, 0, 0), (0.7, 0.1, 0), (1.4, 0.1, 0)])], "two legs"),
        ([(n, LEG) for n in range(3)], "6 legs"),
        ([(n, LEG) for n in range(4)], "8 legs"),
        ([(1, LEG)], "two legs"),
        ([], "not four legs among the 5 bones"),
    ],
    ids=["raptor", "bird", "beetle", "spider", "armless", "snake"],
)
def test_other_creatures_are_refused_with_the_reason(pairs, message):
    with pytest.raises(PurrformError, match=message):
        find_map(figure(*pairs, trunk=LEVEL))


def primitive(json):
    return json["meshes"][0]["primitives"][0]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda j: [node.pop("skin", 0) for node in j["nodes"]], "no skin"),
        (lambda j: [node.pop("mesh", 0) for node in j["nodes"]], "no mesh"),
        (lambda j: j["skins"][0]["joints"].append(999), "not in the scene"),
        (lambda j: j["skins"][0].update(joints=j["skins"][0]["joints"][:3]), "do not match"),
        (lambda j: primitive(j)["attributes"].pop("WEIGHTS_0"), "WEIGHTS_0"),
        (lambda j: j["nodes"][0].update(scale=[0, 0, 0]), "scaled to zero"),
    ],
)
def test_broken_models_are_refused(damage, message):
    document = cat()[0].copy()
    damage(document.json)
    with pytest.raises(PurrformError, match=message):
        find_map(document)


@pytest.mark.parametrize("name", KNOWN)
def test_strangers_rigs_are_found_with_their_names_and_without(name):
    document = shared(name)
    found = find_map(document)
    parts, legs = found.map, found.map["legs"]
    ends = [parts["spine"][0], parts["spine"][-1], parts["head"], parts["tail"][0]]
    ends += [legs[leg][end] for leg in ("LH", "LF") for end in (0, -1)]
    assert [document.json["nodes"][node]["name"] for node in ends] == KNOWN[name].split()
    assert (parts["up"], parts["forward"], found.notes) == ([0, 1, 0], [0, 0, 1], ())
    changes = [mutations.no_tips, mutations.split_roots, mutations.turned]
    mutant, truth, _ = mutated(document, parts, 0, changes[name.endswith("ized.glb") :])
    assert faults(find_map(mutant).map, truth) == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cesium_man.gltf", "two legs"),
        ("m2m_spider.glb", "8 legs"),
        ("m2m_fox_unskinned.glb", "no skin"),
        ("rigged_simple.gltf", "not four legs"),
    ],
)
def test_strangers_other_models_are_refused(name, message):
    with pytest.raises(PurrformError, match=message):
        find_map(shared(f"not-quadrupeds/{name}"))


def rigified(mutant):
    """Halve each long bone, and hang a face of many bones from the root."""
    root = mutant.root()
    for leg in mutant.legs():
        for top, end in zip(leg[-4:-1], leg[-3:], strict=True):
            middle = (mutant.at[top] + mutant.at[end]) / 2
            lower = (mutant.points - middle) @ (mutant.at[end] - middle) > 0
            mutant.parents[end] = half = mutant.add("half", top, middle)
            mutant.joints[(mutant.joints == top) & lower[:, None]] = half
    head = mutant.map["head"]
    skull = np.flatnonzero((mutant.joints[:, 0] == head) & (mutant.weights[:, 0] > 0.99))
    skull = skull[mutant.points[skull, 2] > mutant.at[head][2] + 0.02 * mutant.hip]
    seats = mutant.points[mutant.random.choice(skull, 40, replace=False)]
    bones = np.array([mutant.add("face", root, seat) for seat in seats])
    nearest = np.linalg.norm(mutant.points[skull, None] - seats, axis=2).argmin(1)
    mutant.joints[skull, 0] = bones[nearest]


def test_halved_bones_and_a_loose_face_rig_are_passed_over():
    document, truth, _ = mutated(*cat(), 0, [rigified])
    assert faults(find_map(document).map, truth) == []
