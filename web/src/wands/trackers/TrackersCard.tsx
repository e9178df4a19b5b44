export function TrackersCard() {
  return null;
}
