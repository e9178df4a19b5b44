export function LessonsButton() {
  return null;
}
export function LessonCard() {
  return null;
}
