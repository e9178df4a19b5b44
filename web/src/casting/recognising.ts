import type { Picked } from "../files/picking";

const MODEL = /\.(glb|gltf|fbx|blend|obj|dae|usdz|max|ma|mb|stl)$/i; // the server explains the rest
const GLANCE = 1_000_000; // bytes

export function holdsModel({ files }: Picked): boolean {
  return files.some(([place]) => MODEL.test(place));
}

/** Whether files are meant as an animal. A zip may be a take instead, and JSON a curve. */
export async function isAnimal(picked: Picked): Promise<boolean> {
  if (holdsModel(picked)) return true;
  const [[place, file], ...others] = picked.files;
  if (others.length) return false;
  const text = (part: Blob) => part.text().catch(() => "");
  // A zip lists its files at its end.
  if (/\.zip$/i.test(place)) return !(await text(file.slice(-GLANCE))).includes("take.json");
  if (!/\.json$/i.test(place)) return false;
  return (await text(file.slice(0, GLANCE))).replaceAll("\0", "").includes('"legs"');
}
