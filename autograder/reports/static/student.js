// The forms on a student's page. Saving one brings the page up to date, and keeps what was typed
// in the others.
import { post } from "./server.js";
import { describe, element, preview } from "./show.js";

const edited = () => [...document.querySelectorAll("form.edited")];

function changeOf(form) {
  const data = new FormData(form), seen = JSON.parse(form.dataset.mark);
  const points = data.get("points") ? Number(data.get("points")) : null;
  const text = data.getAll("text").filter(Boolean).join("\n");
  const onlyCommented = data.has("points") && points === seen.points && !data.has("confirm");
  return {
    ...seen,
    points,
    text,
    reason: data.get("reason") ?? "",
    rubric: points === seen.points ? seen.rubric : [],
    changed: seen.changed && onlyCommented,
    how: "overridden",
  };
}

async function refresh() {
  const response = await fetch(location.pathname + location.search);
  if (!response.ok) throw new Error(await response.text());
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement;
  for (const details of document.querySelectorAll("details[id]")) {
    fresh.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  for (const form of edited()) {
    const place = fresh.getElementById(form.id);
    if (place) place.replaceWith(form);
    else fresh.querySelector("main > div").prepend(form);
  }
  document.querySelector("main > header").replaceWith(fresh.querySelector("main > header"));
  document.querySelector("main > div").replaceWith(fresh.querySelector("main > div"));
  if (focused.isConnected) focused.focus();
}

function offerChoice(form, { message, stored }) {
  const useMine = () => {
    const { basis, version } = stored;
    form.dataset.mark = JSON.stringify({ ...JSON.parse(form.dataset.mark), basis, version });
    form.requestSubmit();
  };
  const keepTheirs = () => (form.classList.remove("edited"), refresh());
  form.querySelector("output").replaceChildren(
    `Not saved. ${message} Saved now: ${describe(stored)}.`,
    element("button", { type: "button", onclick: keepTheirs }, "Keep that"),
    element("button", { type: "button", onclick: useMine }, "Use mine"),
  );
}

addEventListener("input", ({ target }) => {
  target.form.classList.add("edited");
  if (target.matches("textarea")) preview(target.form.querySelector(".preview"), target.value);
});

addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target, output = form.querySelector("output");
  let warning;
  form.inert = true;
  try {
    ({ warning } = await post("save", [changeOf(form)]));
  } catch (error) {
    if (error.stored) offerChoice(form, error);
    else output.textContent = `Not saved. ${error.message}`;
    return;
  } finally {
    form.inert = false;
  }
  form.classList.remove("edited");
  await refresh().catch(() => (warning ||= "Saved, but the page could not be updated. Reload it."));
  const now = document.getElementById(form.id);
  if (now) now.querySelector("output").textContent = warning;
});

addEventListener("beforeunload", (event) => edited().length && event.preventDefault());
