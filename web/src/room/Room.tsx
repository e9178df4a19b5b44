export function RoomBar() {
  return null;
}
export function RoomHandles() {
  return null;
}
export function RoomPanel() {
  return null;
}
