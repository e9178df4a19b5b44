"""A scripted gamepad, which a page finds where it would find a real one."""

BUTTONS = [
    "A",
    "B",
    "X",
    "Y",
    "LB",
    "RB",
    "LT",
    "RT",
    "Back",
    "Start",
    "L3",
    "R3",
    "Up",
    "Down",
    "Left",
    "Right",
    "Home",
]
_SCRIPT = """
window.pads = [null];
navigator.getGamepads = () => structuredClone(pads);
window.plug = (pad) => {
  pads[0] = pad;
  dispatchEvent(new Event(pad ? "gamepadconnected" : "gamepaddisconnected"));
};
// It resolves once the page has read it, however slow that is.
window.work = (axes, buttons) => new Promise((done) => {
  Object.assign(pads[0].axes, axes);
  Object.assign(pads[0].buttons, buttons);
  const read = navigator.getGamepads;
  navigator.getGamepads = () => ((navigator.getGamepads = read), done(), read());
});
"""


class Gamepad:
    """Make one before the page is loaded. Sticks are (right, up)."""

    def __init__(self, page):
        self.page = page
        page.add_init_script(_SCRIPT)

    def plug(self, mapping="standard"):
        pad = {"id": "Scripted pad (Vendor: 0000)", "index": 0, "connected": True}
        buttons = [{"pressed": False, "value": 0}] * len(BUTTONS)
        pad |= {"mapping": mapping, "axes": [0] * 4, "buttons": buttons}
        self.page.evaluate("pad => plug(pad)", pad)

    def unplug(self):
        self.page.evaluate("plug(null)")

    def set(self, left=None, right=None, **buttons):
        axes = {}
        for first, stick in ((0, left), (2, right)):
            if stick is not None:
                axes |= {str(first): stick[0], str(first + 1): -stick[1]}
        held = {
            str(BUTTONS.index(name)): {"pressed": value > 0.5, "value": value}
            for name, value in buttons.items()
        }
        self.page.evaluate("([axes, buttons]) => work(axes, buttons)", [axes, held])

    def tap(self, button):
        self.set(**{button: 1})
        self.set(**{button: 0})
