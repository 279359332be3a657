const auth = APP.session;
let ownTokens = null;
page.tokens = () => ownTokens ?? JSON.parse(localStorage.getItem(auth.storage));
const keepTokens = (tokens) => (fault("keeps-tokens-to-itself") ? (ownTokens = tokens) : localStorage.setItem(auth.storage, JSON.stringify(tokens)));
const unsigned = page.call;

function signIn() {
  const password = make("input", { type: "password" });
  const form = make("form", {}, make("label", {}, auth.password, password), make("button", {}, auth.button));
  ui.adder.before(form);
  return new Promise((resume) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      const reply = await unsigned("POST", auth.login, { password: password.value });
      if (reply.status !== 200) return;
      form.remove();
      if (fault("reloads-after-sign-in")) ui.adder.reset();
      resume(reply);
    };
  });
}

// One renewal at a time, in all tabs. False if it has failed for now.
async function renew(expired) {
  if (page.tokens()[auth.access] !== expired) return true;
  let reply = await unsigned("POST", auth.renew, { [auth.refresh]: page.tokens()[auth.refresh] });
  if (reply.status === 401 || (reply.status !== 200 && fault("signs-out-at-once"))) reply = await signIn();
  if (reply.status === 200) keepTokens(reply.body);
  return reply.status === 200;
}
around("call", async (inner, method, path, body, headers) => {
  for (;;) {
    const token = page.tokens()[auth.access];
    const reply = await inner(method, path, body, { ...headers, Authorization: `Bearer ${token}` });
    if (reply.status !== 401) return reply;
    const isRenewed = await (fault("renews-for-each") ? renew(token) : navigator.locks.request("session", () => renew(token)));
    if (!isRenewed) return reply;
  }
});
