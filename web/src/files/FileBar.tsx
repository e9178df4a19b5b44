export function FileBar() {
  return null;
}
export function ExportButton() {
  return null;
}
