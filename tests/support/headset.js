// An emulated Quest 3, and a hand to work it. It follows iwer's own script in the page.
(() => {
  const STEP = 1000 / 20; // ms
  const device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
  device.installRuntime({ forceInstall: true });
  const hand = device.controllers.right;

  // In a session each frame takes one step of the page's clock, however slow the machine is. And
  // the window's own frames wait until the session ends, as in a stand-alone headset.
  const [realNow, realRequest] = [performance.now.bind(performance), requestAnimationFrame];
  const waiting = [];
  const onFrame = [];
  let [stepped, offset, due] = [null, 0, 0];
  performance.now = () => stepped ?? realNow() + offset;
  window.requestAnimationFrame = (callback) =>
    realRequest(() => {
      if (callback.name === "onDeviceFrame") {
        if (!device.activeSession) return; // a frame put off past the end would stop the clock
        if (realNow() < due) return void requestAnimationFrame(callback); // never outrun the server
        due = realNow() + 0.8 * STEP;
        stepped = performance.now() + STEP;
        callback(stepped);
        for (const resolve of onFrame.splice(0)) resolve();
      } else if (device.activeSession) waiting.push(callback);
      else callback(performance.now());
    });
  const requestSession = navigator.xr.requestSession.bind(navigator.xr);
  navigator.xr.requestSession = async (...options) => {
    const session = await requestSession(...options);
    session.addEventListener("end", () => {
      [offset, stepped] = [performance.now() - realNow(), null];
      for (const callback of waiting.splice(0)) requestAnimationFrame(callback);
    });
    return session;
  };

  // iwer marks every pose as guessed. Once `isHidden` is set, that decides, as in a real headset.
  const getPose = XRFrame.prototype.getPose;
  XRFrame.prototype.getPose = function (space, base) {
    const pose = getPose.call(this, space, base);
    return { transform: pose.transform, emulatedPosition: headset.isHidden ?? pose.emulatedPosition };
  };

  // What the signs say, and what the hand feels.
  const fillText = CanvasRenderingContext2D.prototype.fillText;
  CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    headset.words.push(text);
    fillText.call(this, text, ...rest);
  };
  hand.inputSource.gamepad.hapticActuators[0].pulse = async () => ++headset.pulses;

  const frame = () => new Promise((resolve) => onFrame.push(resolve));
  window.headset = {
    device,
    isHidden: null,
    words: [],
    pulses: 0,
    /** Each step is one frame: where the hand is, or the buttons that change. */
    async play(steps) {
      for (const step of steps) {
        if (Array.isArray(step)) hand.position.set(...step);
        else for (const name in step) hand.setButtonValueImmediate(name, step[name]);
        await frame();
      }
    },
    /** Both eyes, which can be read only in the frame that draws them. */
    async picture() {
      await frame();
      return device.appCanvas.toDataURL();
    },
  };
})();
