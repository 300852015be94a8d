/**
 * The game's picture. It is enlarged by a whole number with no smoothing, and the browser then smooths it to its final
 * size. So pixels have sharp edges and are all equally wide, at any size and aspect ratio.
 */

import type { Bytes } from "../shared/protocol";

/** Past this, the smoothing of the last step is too fine to see. */
const MAX_ENLARGEMENT = 4;

const frame = document.createElement("canvas");
export const screen = document.createElement("canvas");

let heightOnDisplay = 0;
new ResizeObserver(() => (heightOnDisplay = screen.clientHeight * devicePixelRatio)).observe(screen);

function resize(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D | null {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas.getContext("2d", { alpha: false });
}

export function showPicture(pixels: Bytes, width: number): void {
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width);
  resize(frame, width, image.height)?.putImageData(image, 0, 0);
  const enlargement = Math.min(MAX_ENLARGEMENT, Math.ceil(heightOnDisplay / image.height) || 1);
  const context = resize(screen, width * enlargement, image.height * enlargement);
  if (!context) return;
  context.imageSmoothingEnabled = false;
  context.drawImage(frame, 0, 0, screen.width, screen.height);
}

export function thumbnail(): string {
  return frame.toDataURL();
}
