export function HeadsetCard() {
  return null;
}
