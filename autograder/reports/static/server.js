// Talk to `autograder review`. An error is `final` when sending again cannot help, and has the
// `stored` mark when that is not the one which the change was made on.
export async function post(path, value, options = {}) {
  const response = await fetch(new URL(`../${path}`, import.meta.url), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(value),
    ...options,
  }).catch(() => {
    throw new Error("`autograder review` does not answer.");
  });
  if (response.ok) return response.json();
  if (response.status === 409) {
    const { message, stored } = await response.json();
    throw Object.assign(new Error(message), { final: true, stored });
  }
  if (response.status === 403) throw new Error("`autograder review` was started without your --marker name.");
  if (response.status >= 500) throw new Error("`autograder review` is busy, or does not answer.");
  throw Object.assign(new Error(await response.text()), { final: true });
}
