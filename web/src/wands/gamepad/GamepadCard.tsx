import { gamepads } from "./pads";
import "./gamepad.css";

const CONTROLS = [
  ["Left stick", "Steer; the push sets the gait", "Move the part"],
  ["A", "Jump", "Hold to record"],
  ["B", "Finish the path", "Back to Draw"],
  ["Shoulders", "", "Depth and twist"],
];

export function GamepadCard() {
  const pads = gamepads.value;
  const odd = pads.find(({ isStandard }) => !isStandard);
  return (
    <>
      {odd && (
        <p role="alert">
          This browser does not know the layout of {odd.name}. Switch the pad to its XInput mode, or
          try another browser.
        </p>
      )}
      {!pads.length && (
        <p>
          Plug one in and press any button. With none, <kbd>W</kbd> steers by the keyboard.
        </p>
      )}
      <table class="gamepad-controls">
        <thead>
          <tr>
            <td />
            <th scope="col">Draw</th>
            <th scope="col">Act</th>
          </tr>
        </thead>
        <tbody>
          {CONTROLS.map(([control, drawing, acting]) => (
            <tr key={control}>
              <th scope="row">{control}</th>
              <td>{drawing}</td>
              <td>{acting}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="soft">Right stick looks around · Y holds the menu · Start plays · Back undoes</p>
    </>
  );
}
