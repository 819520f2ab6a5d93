// Small pieces of both marking pages.
import { post } from "./server.js";

const PREVIEW_MS = 150;

// Show in `box` how the student will see `text`.
export function preview(box, text) {
  if (box.previewed === text) return;
  box.previewed = text;
  clearTimeout(box.timer);
  if (!text.trim()) return box.replaceChildren();
  box.timer = setTimeout(async () => {
    const html = await post("preview", text).catch(() => "");
    if (box.previewed === text) box.innerHTML = html;
  }, PREVIEW_MS);
}

export function describe({ points, text }) {
  const given = points === null ? "no points given" : `${points} point${points === 1 ? "" : "s"}`;
  return text ? `${given}, “${text}”` : given;
}

export function element(tag, properties, ...content) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}
