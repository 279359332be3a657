const [form, button, status] = ["form", "button", "p"].map((tag) => document.querySelector(tag));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  status.textContent = "";
  try {
    const reply = await fetch("/api/subscribe", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ email: form.elements.email.value }),
    });
    const { number, error } = await reply.json();
    status.textContent = reply.ok ? `You are subscriber ${number}.` : error;
  } catch {
    status.textContent = "We could not reach the server. Please try again.";
  }
  button.disabled = false;
});
