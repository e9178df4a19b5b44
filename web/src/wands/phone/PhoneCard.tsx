export function PhoneCard() {
  return null;
}
