export function CameraBar() {
  return null;
}
