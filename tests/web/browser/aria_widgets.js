// Replaces the booking oracle's date and slot with pop-ups that follow the ARIA patterns.
const element = (tag, text, fields) => Object.assign(make(tag, text), fields);

function popUp(name, role, labels, steps, take) {
  const opener = element("button", name, { type: "button", ariaLabel: name, ariaHasPopup: role });
  const box = element("div", "", { role, hidden: true, style: `display: none; grid-template-columns: repeat(${steps.ArrowDown}, 1fr)` });
  const show = (open) => Object.assign(box.style, { display: open ? "grid" : "none" });
  const cells = labels.map((label, n) => element("div", label, {
    role: role === "grid" ? "gridcell" : "option",
    tabIndex: -1,
    onclick: () => (take((opener.textContent = label)), show(false), opener.focus()),
    onkeydown(event) {
      if (event.key === "Enter") (event.preventDefault(), this.click());
      cells[n + steps[event.key]]?.focus();
    },
  }));
  opener.onclick = () => (show(true), cells[0].focus());
  box.append(...cells);
  $("form").prepend(opener, box);
}

const [date, slots] = [$("date"), document.querySelector("fieldset")];
date.parentElement.style.display = slots.style.display = "none";
const days = Array.from({ length: 31 }, (_, n) => String(n + 1));
popUp("Time", "listbox", ["09:00 AM", "11:00 AM"], { ArrowDown: 1, ArrowUp: -1 }, (slot) => ($("form").elements.slot.value = slot));
popUp("Date", "grid", days, { ArrowDown: 7, ArrowUp: -7, ArrowRight: 1, ArrowLeft: -1 }, (day) => (date.value = `2026-03-${day}`));
