const [form, note, fault, result] = ["form", "note", "fault", "result"].map(id => document.getElementById(id));
let latest = 0;

async function ask(text) {
  if ([...text].length > Number(form.dataset.longest)) return { error: form.dataset.tooLong };
  try {
    const body = JSON.stringify({ text, language: document.documentElement.lang });
    const headers = { "Content-Type": "application/json" };
    // Not relative to the document's address, which may hold a name and a password that fetch refuses.
    const reply = await fetch(new URL("view", location.origin + location.pathname), { method: "POST", headers, body });
    return await reply.json();
  } catch {
    return { error: form.dataset.unreachable };
  }
}

form.addEventListener("submit", async event => {
  event.preventDefault();
  const turn = ++latest;
  result.ariaBusy = "true";
  const { html = "", error = "" } = await ask(note.value);
  if (turn !== latest) return;
  result.innerHTML = html; // the server's templates have escaped the text
  result.ariaBusy = "false";
  fault.textContent = error;
  fault.hidden = !error;
});

for (const example of form.querySelectorAll("[type=button]")) {
  example.addEventListener("click", () => {
    note.value = example.value;
    form.requestSubmit();
  });
}

note.addEventListener("keydown", event => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
