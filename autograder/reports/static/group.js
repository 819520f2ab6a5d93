// The form for a whole group's comment.
import { post } from "./server.js";
import { preview } from "./show.js";

const form = document.querySelector("form"), output = form.querySelector("output");

form.oninput = () => {
  form.classList.add("edited");
  preview(form.querySelector(".preview"), form.text.value);
};

form.onsubmit = async (event) => {
  event.preventDefault();
  try {
    const { warning } = await post(form.dataset.address, { text: form.text.value, seen: form.dataset.seen });
    form.classList.remove("edited");
    if (warning) output.textContent = warning;
    else location.reload();
  } catch (error) {
    output.textContent = `Not saved. ${error.message}`;
  }
};

addEventListener("beforeunload", (event) => form.matches(".edited") && event.preventDefault());
