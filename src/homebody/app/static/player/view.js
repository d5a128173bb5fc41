// Between the fixed view, which zones and people are in, and a frame of a camera that has moved.
// A view is a homography by rows, less its last 1, or null for no movement.

export function toFrame(view, [x, y]) {
  if (!view) return [x, y];
  const [a, b, c, d, e, f, g, h] = view;
  const w = g * x + h * y + 1;
  return [(a * x + b * y + c) / w, (d * x + e * y + f) / w];
}

export function fromFrame(view, [u, v]) {
  if (!view) return [u, v];
  const [a, b, c, d, e, f, g, h] = view;
  const [p, q, r, s] = [a - g * u, b - h * u, d - g * v, e - h * v];
  const determinant = p * s - q * r;
  return [((u - c) * s - q * (v - f)) / determinant, (p * (v - f) - (u - c) * r) / determinant];
}
