// The override forms on a student's page.
import { save } from "./save.js";

addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const fields = Object.fromEntries(new FormData(form));
  const seen = JSON.parse(form.dataset.mark);
  const points = fields.points ? Number(fields.points) : null;
  const rubric = points === seen.points ? seen.rubric : [];
  const output = form.querySelector("output");
  try {
    const { warning } = await save([{ ...seen, ...fields, points, rubric }]);
    if (warning) output.textContent = warning;
    else location.reload();
  } catch (error) {
    output.textContent = `Not saved. ${error.message}`;
  }
});
