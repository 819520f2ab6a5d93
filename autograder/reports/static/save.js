// Send changes to the gradebook. An error is `final` when sending again cannot help.
export async function save(changes) {
  const response = await fetch(new URL("../save", import.meta.url), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(changes),
  }).catch(() => {
    throw new Error("`autograder review` does not answer.");
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { final: response.status < 500 });
}
