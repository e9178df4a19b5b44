"""The stage, judged by its pixels."""

import numpy as np
from playwright.sync_api import expect
from scipy import ndimage
from widgets import stage_of, until

NO_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
};
"""


def fur(planes):
    """The size and the middle of the largest orange patch."""
    red, green, blue = planes
    patches, _ = ndimage.label((red > 170) & (red - green > 50) & (green - blue > 35))
    sizes = np.bincount(patches.ravel(), minlength=2)[1:]
    rows, columns = np.nonzero(patches == sizes.argmax() + 1)
    return (len(rows), columns.mean()) if len(rows) else (0, 0)


def navy(planes):
    red, green, blue = planes
    return np.count_nonzero((red < 70) & (green < 100) & (blue > 95) & (blue < 135))


def press(page, name):
    page.get_by_role("region", name="View").get_by_role("button", name=name, exact=True).click()


def test_the_cat_is_drawn_from_each_camera_and_after_a_lost_context(studio, new_page):
    page = new_page(reduced_motion="reduce")  # cameras cut, so there is no glide to wait for
    page.goto(studio.url)
    far, _ = fur(until(page, lambda planes: fur(planes)[0] > 400))

    press(page, "Follow")
    follow = until(page, lambda planes: fur(planes)[0] > 2 * far)
    assert abs(fur(follow)[1] - 400) < 40
    press(page, "Side")
    side = until(page, lambda planes: (abs(planes - follow).max(0) > 30).mean() > 0.05)

    press(page, "Skeleton")
    until(page, lambda planes: navy(planes) > navy(side) + 100)
    page.keyboard.press("k")
    until(page, lambda planes: navy(planes) < navy(side) + 20)

    press(page, "Top")
    until(page, lambda planes: 50 < fur(planes)[0] < far)
    press(page, "Orbit")
    until(page, lambda planes: 0.8 * far < fur(planes)[0] < 1.25 * far)

    driver = stage_of(page).evaluate_handle(
        "canvas => canvas.getContext('webgl2').getExtension('WEBGL_lose_context')"
    )
    driver.evaluate("driver => driver.loseContext()")
    expect(page.get_by_text("The picture was interrupted")).to_be_visible()
    driver.evaluate("driver => driver.restoreContext()")
    expect(page.get_by_text("The picture was interrupted")).to_be_hidden()
    until(page, lambda planes: 0.8 * far < fur(planes)[0] < 1.25 * far)


def test_a_browser_without_webgl_is_told_what_to_do(studio, new_page):
    page = new_page()
    page.add_init_script(NO_WEBGL)
    page.goto(studio.url)
    expect(page.get_by_role("alert").filter(has_text="WebGL")).to_contain_text("acceleration")
    expect(stage_of(page)).to_have_count(0)


def test_acting_from_the_top_is_close_and_the_room_is_framed_for_arranging(studio, new_page):
    page = new_page(reduced_motion="reduce")
    page.goto(studio.url)
    far, _ = fur(until(page, lambda planes: fur(planes)[0] > 400))
    tools = page.get_by_role("navigation")
    tools.get_by_role("button", name="Paw").click()
    side = until(page, lambda planes: fur(planes)[0] > 4 * far)
    press(page, "Top")
    top = until(page, lambda planes: (abs(planes - side).max(0) > 30).mean() > 0.05)
    assert fur(top)[0] > 2 * far

    press(page, "Follow")
    tools.get_by_role("button", name="Room").click()
    until(page, lambda planes: fur(planes)[0] < far)
    page.get_by_role("button", name="Lessons", exact=True).click()
    expect(tools.get_by_role("button", name="Draw")).to_have_attribute("aria-pressed", "true")
    until(page, lambda planes: fur(planes)[0] > 2 * far)
