import base64
import json
import shutil

import numpy as np
import pytest
from doodles import (
    AIRBORNE,
    COLOURS,
    GROUND,
    LIFT,
    SIZE,
    doodle,
    doodles,
    gridded,
    on_paper,
    saved,
    seen,
    which,
)
from PIL import Image, ImageDraw

from purrform import CYCLES, PurrformError, make_sprites
from purrform.sprites import template
from purrform.sprites.readers.poses import read_drawing, read_poses

TWELVE = list(range(12))


def is_exact(sprites):
    return list(map(seen, sprites.images)) == list(map(seen, doodles()))


def svg(body, size='viewBox="0 0 40 48"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "name",
    ["Pose {n}.PNG", "cat_v2_{n:02} copy.png", "7 cats {n} take 2.png", "hero ({n})@2x.bmp.png"],
)
def test_names_are_read_as_people_write_them(tmp_path, name, first):
    saved(tmp_path, name, first)
    for litter in (".DS_Store", "._03.png", "Thumbs.db", "readme 1.txt"):
        (tmp_path / litter).write_text("not a picture")
    doodle(0).save(tmp_path / "reference.png")
    sprites = read_poses(tmp_path)
    assert is_exact(sprites)
    assert "'reference.png'" in " ".join(sprites.notes)


def test_a_zip_is_read_through_its_folders(tmp_path):
    saved(tmp_path / "in" / "My poses", "IMG_{n}.png", 2041)
    saved(tmp_path / "in" / "__MACOSX", "._{n}.png")
    assert is_exact(read_poses(shutil.make_archive(tmp_path / "poses", "zip", tmp_path / "in")))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "5.png").unlink(), "Pose 5 is missing"),
        (lambda f: [(f / n).unlink() for n in ("1.png", "7.png")], "Poses 1 and 7 are missing"),
        (lambda f: (f / "12.png").unlink(), "Pose 0 or 12 is missing"),
        (
            lambda f: doodle(0).save(f / "05 copy 2.png"),
            "5 is doubled: '05 copy 2.png' and '5.png'",
        ),
        (lambda f: doodle(0).save(f / "0.png"), "no place for '12.png'"),
        (lambda f: (f / "5.png").write_text("words"), r"Pose 5 \(5.png\): it is damaged"),
        (lambda f: (f / "5.png").write_bytes((f / "4.png").read_bytes()[:90]), "Pose 5 .*damaged"),
        (lambda f: Image.new("RGB", SIZE, "white").save(f / "5.png"), "Pose 5 .* is blank"),
        (lambda f: Image.new("1", (8193, 2)).save(f / "5.png"), "Pose 5 .*limit of 8,192"),
    ],
)
def test_a_fault_is_named_in_the_users_numbering(tmp_path, spoil, message):
    spoil(saved(tmp_path, "{n}.png", 1))
    with pytest.raises(PurrformError, match=message):
        read_poses(tmp_path)


def test_every_kind_of_picture_gives_the_same_drawing(tmp_path):
    images = doodles(4)
    saved(tmp_path, images=images)
    exif = Image.Exif()
    exif[0x0112] = 6
    grey = np.asarray(on_paper(images[3]).convert("L"))
    others = {
        "00.jpg": (on_paper(images[0]).convert("CMYK"), {"quality": 95}),
        "01.jpeg": (on_paper(images[1]).rotate(90, expand=True), {"exif": exif}),
        "02.gif": (images[2], {}),
        "03.png": (Image.fromarray(grey.astype(np.uint16) * 257), {}),
        "04.webp": (images[4], {}),
        "05.bmp": (on_paper(images[5], "#f4ecd8"), {}),
        "06.png": (images[6].quantize(8), {}),
        "07.png": (images[7].convert("LA"), {}),
    }
    for name, (image, options) in others.items():
        (tmp_path / f"{name[:2]}.png").unlink()
        image.save(tmp_path / name, **options)
    sprites = read_poses(tmp_path)
    for found, drawn in zip(sprites.images, images, strict=True):
        solid = [np.asarray(each)[..., 3] > 127 for each in (found, drawn)]
        assert np.mean(solid[0] != solid[1]) < 0.004  # so the white eye is still there
    assert [n for n, pose in enumerate(which(sprites.images)) if n != pose] == [3, 7]
    assert sprites.images[3].getpixel((80, 140))[0] == grey[140, 80]
    assert "cut away" in " ".join(sprites.notes)


def test_a_smooth_edge_on_shaded_paper_leaves_no_pale_fringe(tmp_path):
    disc = Image.new("RGBA", (400, 400))
    ImageDraw.Draw(disc).ellipse((80, 80, 319, 319), (20, 20, 60))
    light = np.linspace(205, 250, 100) + np.random.default_rng(0).normal(0, 2, (100, 100))
    page = Image.fromarray(light.clip(0, 255).astype(np.uint8)).convert("RGBA")
    Image.alpha_composite(page, disc.reduce(4)).save(tmp_path / "a.png")
    cut = read_drawing((tmp_path / "a.png").read_bytes(), "a.png")
    assert cut.getbbox() == (20, 20, 80, 80)
    assert np.asarray(on_paper(cut, "black")).max() < 75


def test_equal_canvases_keep_a_pose_in_the_air_and_others_are_stood_on_the_ground(tmp_path):
    kept = read_poses(saved(tmp_path / "equal"))
    assert kept.pivot == (20, GROUND)
    assert kept.images[AIRBORNE].getbbox()[3] == GROUND - LIFT
    loose = [image.crop((-n, -2 * n, 40, 48 + n)) for n, image in enumerate(doodles())]
    stood = read_poses(saved(tmp_path / "loose", images=loose))
    boxes = [image.getbbox() for image in stood.images]
    assert {((left + right) / 2, foot) for left, _, right, foot in boxes} == {stood.pivot}
    assert which(stood.images) == TWELVE


def test_pixel_art_is_recognised_and_enlarged_by_whole_pixels(tmp_path):
    assert read_poses(saved(tmp_path / "blocks", images=doodles(5))).pixel_art
    smooth = [image.resize((60, 72)) for image in doodles()]
    assert not read_poses(saved(tmp_path / "smooth", images=smooth)).pixel_art
    large = read_poses(saved(tmp_path / "small"), (100, 100))
    assert seen(large.images[0].crop((10, 4, 90, 100))) == seen(doodle(0, 2))
    assert large.pivot == (50, 4 + 2 * GROUND)


def test_the_ground_passes_at_the_speed_of_the_feet(tmp_path):
    images = doodles()
    for contact in (0, 6):
        ImageDraw.Draw(images[contact]).rectangle((6, 41, 33, 43), "black")  # 12 wider than legs
    loops = read_poses(saved(tmp_path, images=images)).loops
    assert loops["walk"].speed * 4 * loops["walk"].seconds == pytest.approx(2 * 12)
    assert loops["run"].speed > loops["walk"].speed > loops["sleep"].speed == 0


@pytest.mark.parametrize("paper", [None, "white", "magenta"])
@pytest.mark.parametrize("columns", [1, 2, 3, 4, 5, 6, 12])
def test_a_grid_of_any_shape(tmp_path, columns, paper):
    sheet = gridded(doodles(), columns)
    (on_paper(sheet, paper) if paper else sheet).save(tmp_path / "grid.png")
    assert is_exact(read_poses(tmp_path / "grid.png"))


def test_grids_that_are_spaced_ruled_uneven_or_full(tmp_path):
    def read(sheet):
        sheet.save(tmp_path / "grid.png")
        return read_poses(tmp_path / "grid.png")

    assert is_exact(read(gridded(doodles(), 4, gap=1)))
    ruled = gridded(doodles(), 4, gap=1, margin=1)
    for n in range(5):
        ImageDraw.Draw(ruled).line((41 * n, 0, 41 * n, 999), "black")
        ImageDraw.Draw(ruled).line((0, 49 * n, 999, 49 * n), "black")
    assert is_exact(read(on_paper(ruled)))
    assert which(read(gridded(doodles(), 6).crop((0, 0, 330, 150))).images) == TWELVE
    blocks = [Image.new("RGBA", (16, 16), colour) for colour in COLOURS]
    assert which(read(gridded(blocks, 4)).images) == TWELVE
    with pytest.raises(PurrformError, match="Pose 5 is blank"):
        read(gridded([*doodles()[:5], Image.new("RGBA", SIZE), *doodles()[6:]], 4))
    for count, columns in ((1, 1), (8, 4), (16, 4), (24, 12), (10, 10)):
        with pytest.raises(PurrformError, match=f"hold {count} drawing"):
            read(gridded((doodles() * 2)[:count], columns))


def dog(pose):
    """Its body is in one place, while its tail and legs change its box and its centre of mass."""
    image = Image.new("RGBA", (32, 32))
    draw, y, step = ImageDraw.Draw(image), -4 * (pose == AIRBORNE), pose % 3
    draw.rectangle((8, 14 + y, 23, 20 + y), "peru")
    draw.rectangle((22, 10 + y, 27, 15 + y), COLOURS[pose])
    draw.rectangle((7 - pose % 5, 14 + y, 7, 15 + y), "black")
    for x in (9 + step, 20 - step):
        draw.rectangle((x, 21 + y, x + 1, 27 + y), "black")
    return image


def shifts(sheet, drawn, folder):
    """How far each pose is read from where it was drawn in its cell. They must all be whole."""
    sheet.save(folder / "sheet.png")
    found = read_poses(folder / "sheet.png").images
    trimmed = [[seen(each.crop(each.getbbox())) for each in some] for some in (found, drawn)]
    assert trimmed[0] == trimmed[1]
    boxes = [[each.getbbox()[:2] for each in some] for some in (found, drawn)]
    return set(map(tuple, np.subtract(*boxes).tolist()))


DOGS = [dog(pose) for pose in TWELVE]


@pytest.mark.parametrize("columns", [1, 2, 3, 4, 5, 6, 12])
@pytest.mark.parametrize(("gap", "margin"), [(2, 6), (0, 1), (0, 6), (1, 3), (19, 0), (3, 70)])
def test_the_body_stays_put_and_a_leap_stays_up_whatever_the_margin_and_gutter(
    tmp_path, columns, gap, margin
):
    assert len(shifts(gridded(DOGS, columns, gap, margin), DOGS, tmp_path)) == 1


@pytest.mark.parametrize("columns", [3, 4, 6, 12])
@pytest.mark.parametrize("layout", ["lopsided margins", "uneven cells", "paper cells"])
def test_the_body_stays_put_in_other_layouts(tmp_path, columns, layout):
    sheet = gridded(DOGS, columns, 3, 5)
    if layout == "lopsided margins":
        sheet = sheet.crop((-19, 2, sheet.width, sheet.height + 7))
    elif layout == "paper cells":
        sheet = on_paper(gridded([on_paper(each) for each in DOGS], columns, 3, 5), "grey")
    else:
        starts = np.cumsum([2, 32, 41, 33, 45, 32, 38, 47, 34, 32, 44, 36, 32]).tolist()
        sheet = Image.new("RGBA", (starts[columns], starts[12 // columns]))
        for n, image in enumerate(DOGS):
            sheet.paste(image, (starts[n % columns], starts[n // columns]))
    assert len(shifts(sheet, DOGS, tmp_path)) == 1


def test_a_margin_round_tiles_that_touch_or_figures_in_two_parts(tmp_path):
    tiles = [Image.new("RGBA", (16, 16), colour) for colour in COLOURS]
    assert shifts(gridded(tiles, 4, margin=7), tiles, tmp_path) == {(0, 0)}
    squares = [Image.new("RGBA", (16, 16), "red") for _ in TWELVE]
    for pose, square in enumerate(squares):
        square.paste("white", (pose + 1, 4, pose + 3, 6))  # its red is not paper
    assert len(shifts(gridded(squares, 4, 16, 3), squares, tmp_path)) == 1
    parted = [image.copy() for image in DOGS]
    for image in parted:
        image.paste(0, (17, 0, 18, 32))
    assert len(shifts(gridded(parted, 4, 2, 40), parted, tmp_path)) == 1


@pytest.mark.parametrize("columns", [2, 3, 4, 6, 12])
def test_a_lean_that_was_drawn_is_not_taken_for_a_margin(tmp_path, columns):
    drawn = make_sprites(character="cowgirl", cell=96, cues=False).images
    assert shifts(gridded(drawn, columns), drawn, tmp_path) == {(0, 0)}


@pytest.mark.parametrize(
    ("name", "scale", "flat"),
    [("a.png", 1, False), ("a.png", 0.61, False), ("a.png", 0.5, True), ("a.jpg", 1.2, True)],
)
def test_nothing_of_the_template_is_left_in_the_poses(tmp_path, name, scale, flat):
    page = template.template_image()
    for pose, image in enumerate(doodles(5)):
        page.alpha_composite(image, (pose % 4 * 360 + 80, pose // 4 * 400 + 140))
    page = on_paper(page) if flat else page
    page.resize((round(1440 * scale), round(1200 * scale))).save(tmp_path / name)
    sprites = read_poses(tmp_path / name)
    assert which(sprites.images) == TWELVE
    for found, drawn in zip(sprites.images, doodles(5), strict=True):
        sizes = [np.diff(np.reshape(each.getbbox(), (2, 2)), axis=0) for each in (found, drawn)]
        assert np.abs(sizes[0] - scale * sizes[1]).max() <= 8
    assert sprites.pivot[1] - sprites.images[AIRBORNE].getbbox()[3] > 3 * LIFT * scale


def test_an_untouched_template_is_refused(tmp_path):
    with pytest.raises(PurrformError, match="nothing is drawn"):
        read_poses(template.write_template(tmp_path))


def exported(folder, order, *, array=False, trim=False, tags=()):
    images, frames = [doodle(pose) for pose in order], {}
    sheet = Image.new("RGBA", (40 * len(order), 48))
    for n, image in enumerate(images):
        left, top, right, bottom = box = image.getbbox() if trim else (0, 0, *SIZE)
        size = {"w": right - left, "h": bottom - top}
        sheet.paste(image.crop(box), (40 * n, 0))
        frames[f"hero {n}.aseprite"] = {
            "frame": {"x": 40 * n, "y": 0, **size},
            "spriteSourceSize": {"x": left, "y": top, **size},
            "sourceSize": {"w": 40, "h": 48},
            "duration": 150,
        }
    sheet.save(folder / "Sheet.png")
    ranges = [{"name": name, "from": first, "to": last} for name, first, last in tags]
    meta = {"image": "C:\\Art\\sheet.png", "frameTags": ranges}
    atlas = {"frames": list(frames.values()) if array else frames, "meta": meta}
    (folder / "hero.json").write_text(json.dumps(atlas, sort_keys=True), encoding="utf-8-sig")
    return folder / "hero.json"


@pytest.mark.parametrize("array", [False, True])
@pytest.mark.parametrize("trim", [False, True])
def test_aseprite_exports(tmp_path, array, trim):
    assert is_exact(read_poses(exported(tmp_path, TWELVE, array=array, trim=trim)))
    order = [pose for name in ("sleep", "walk", "run", "tired") for pose in CYCLES[name].poses]
    tags = [("Sleep", 0, 1), ("Walk", 2, 5), ("run", 6, 11), ("tired", 12, 13)]
    exported(tmp_path, order, array=array, trim=trim, tags=tags)
    sprites = read_poses(tmp_path)
    assert is_exact(sprites)
    assert sprites.loops["run"].seconds == 0.15
    with pytest.raises(PurrformError, match="14 frames and no tag for tired"):
        read_poses(exported(tmp_path, order, tags=tags[:3]))


def test_svgs_are_drawn_at_the_size_of_the_cell(tmp_path):
    for pose, colour in enumerate(COLOURS):
        shape = f'<rect x="10" y="8" width="20" height="36" fill="rgb{colour}"/>'
        (tmp_path / f"{pose}.svg").write_text(svg(shape, 'width="30pt" viewBox="0,0,40,48"'))
    assert read_poses(tmp_path).cell == SIZE
    sprites = read_poses(tmp_path, (200, 240))
    assert which(sprites.images) == TWELVE
    assert sprites.images[0].getbbox() == (50, 40, 150, 220)


def test_an_svg_reads_only_from_its_own_folder(tmp_path):
    folder = saved(tmp_path / "poses")
    (folder / "art").mkdir()
    (folder / "03.png").rename(folder / "art" / "a b.png")
    doodle(0).save(tmp_path / "outside.png")
    (folder / "art" / "link.png").symlink_to(tmp_path / "outside.png")

    def linking(link):
        return svg(f'<image href="{link}" width="40" height="48"/>')

    (folder / "03.svg").write_text(linking("art/a%20b.png"))
    assert is_exact(read_poses(folder))
    nested = base64.b64encode(linking(tmp_path / "outside.png").encode()).decode()
    links = "../outside.png", tmp_path / "outside.png", "art/link.png", "https://a.invalid/a.png"
    for link in (*links, f"data:image/svg+xml;base64,{nested}"):
        (folder / "03.svg").write_text(linking(link))
        with pytest.raises(PurrformError, match=r"Pose 3 .* own folder"):
            read_poses(folder)
    with pytest.raises(PurrformError, match=r"big.svg: .* limit of 8,192"):
        read_drawing(svg("", 'width="1e6" height="1e6"').encode(), "big.svg")
