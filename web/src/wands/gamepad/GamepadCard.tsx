export function GamepadCard() {
  return null;
}
