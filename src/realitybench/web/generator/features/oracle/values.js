if (!fault("rounds-ids")) page.parse = (text) => JSON.parse(text, (key, value, context) => (key === "id" ? context.source : value));

kinds.money = {
  read(text) {
    if (fault("floats")) return Math.floor(parseFloat(text) * 100);
    const parts = text.trim().replaceAll(",", "").match(/^(\d+)(?:\.(\d{0,2}))?$/);
    if (!parts) throw new Error("An amount has at most two decimals.");
    return +(parts[1] + (parts[2] ?? "").padEnd(2, "0"));
  },
  write: (cents) => (cents / 100).toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ","),
};

const [timeZone] = APP.fields.find(({ kind }) => kind === "time").zone;
const wallFormat = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
const offsetAt = (ms) => Date.parse(`${wallFormat.format(ms).replace(" ", "T")}Z`) - Math.floor(ms / 60_000) * 60_000;
kinds.time = {
  read(text) {
    const wall = Date.parse(`${text}Z`);
    if (fault("one-offset")) return new Date(wall - offsetAt(Date.now())).toISOString().replace(".000", "");
    const instants = [-864e5, 864e5].map((away) => wall - offsetAt(wall + away)).filter((ms) => ms + offsetAt(ms) === wall);
    if (!instants.length) throw new Error("The clocks skip that time.");
    return new Date(Math.min(...instants)).toISOString().replace(".000", "");
  },
  show: (instant) => wallFormat.format(new Date(instant)),
  write: (instant) => kinds.time.show(instant).replace(" ", "T"),
};

around("control", (inner, field) => {
  if (field !== EDITABLE.at(-1)) return Object.assign(inner(field), field.kind === "time" && { type: "datetime-local" });
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || (event.isComposing && !fault("any-enter"))) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  return make("textarea", { name: field.key, onkeydown });
});
