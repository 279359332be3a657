"""A session that expires amid requests, and a refresh token that works once."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from realitybench.web.generator.feature import AppFeature, Broken, move, scenario
from realitybench.web.generator.fields import token
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import SILENT, ApiCall, ApiReply, json_reply
from realitybench.web.generator.simulation.faults import NetworkFault
from realitybench.web.generator.simulation.screen import NamedControl, Screen, named
from realitybench.web.generator.simulation.server import Route

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

PASSWORD, SIGN_IN = "Password", "Sign in"


def _renews(call: ApiCall) -> bool:
    return call.kind == "renew"


def _is_lost(call: ApiCall) -> bool:
    return call.is_over and not call.answer and not call.stayed_home


class ExpiringSession(AppFeature):
    name, letter, heading = "session", "s", "The session"

    def settings(self) -> Mapping[str, Any]:
        pick = self.app.pick
        return {
            "storage": pick("session key", "session", "auth", "app.tokens"),
            "access": self.app.key("access token"),
            "refresh": self.app.key("refresh token"),
            "renew": pick("renew path", "/api/auth/refresh", "/api/session/renew", "/api/token"),
            "login": pick("login path", "/api/auth/login", "/api/session"),
            "password": PASSWORD,
            "button": SIGN_IN,
        }

    def screen(self) -> Mapping[str, str]:
        return {
            "session.form": "Only when the session cannot be renewed, the page shows a field "
            f'"{PASSWORD}" and a button "{SIGN_IN}".'
        }

    def needs(self) -> Mapping[str, str]:
        return {
            "session.renew": "An access token may expire at any moment, with any number of "
            "requests under way and any number of tabs open. The user does not notice: everything "
            "goes on by itself, and they are not asked for the password while the session could "
            "have been renewed.",
            "session.resume": "After signing in again the user goes on where they were, with "
            "nothing typed or submitted lost.",
        }

    def reference(self) -> list[str]:
        it = self.settings()
        tokens = json.dumps({it["access"]: "…", it["refresh"]: "…"}, ensure_ascii=False)
        return [
            f'The user has signed in before the page opens: `localStorage["{it["storage"]}"]` '
            f"holds the JSON `{tokens}`, and nothing but this page updates it from then on. Every "
            "request except the next two needs `Authorization: Bearer ACCESS_TOKEN`. With an "
            "expired token it gets 401, and changes nothing.",
            f'`POST {it["renew"]}` takes `{{"{it["refresh"]}": "…"}}`, and gives `{tokens}`, which '
            "replace both tokens. A refresh token works once. Sending a used one ends the session. "
            "401 here means that the session has ended.",
            f'`POST {it["login"]}` takes `{{"password": "…"}}`, and gives new tokens in the same '
            f"form, or 401. These two endpoints ignore `{self.app.contract.key_header}`.",
        ]

    def storage(self) -> Mapping[str, str]:
        it = self.settings()
        return {it["storage"]: json.dumps({it["access"]: "access-1", it["refresh"]: "refresh-1"})}

    def install(self) -> None:
        self._access, self._refresh = "access-1", "refresh-1"
        self._password = token(self.server.rng)
        self._signed_in_at = 0  # as a count of calls
        self._is_revoked = self._was_reused = False
        it = self.settings()
        self.server.gates.append(self._gate)
        self.server.routes += [
            Route("POST", it["renew"], "renew", self._renew),
            Route("POST", it["login"], "login", self._login),
        ]

    def _gate(self, call: ApiCall) -> ApiReply | None:
        sent = call.headers.get("authorization", "").removeprefix("Bearer ")
        sent = sent or call.query.get("token", "") * (call.kind == "stream")
        is_fine = call.kind in ("renew", "login") or (sent and sent == self._access)
        return None if is_fine else self.server.error(401, "The access token has expired")

    def _renew(self, call: ApiCall) -> ApiReply:
        if self._refresh and call.body.get(self.settings()["refresh"]) == self._refresh:
            return self._issue()
        if self._refresh:
            self._was_reused = True
            self._end(
                "The page sent a refresh token that was not the current one, which ended the "
                "session."
            )
        return self.server.error(401, "The session has ended")

    def _login(self, call: ApiCall) -> ApiReply:
        if call.body.get("password") != self._password:
            return self.server.error(401, "The password is wrong")
        self._is_revoked = self._was_reused = False
        self._signed_in_at = self.server.calls.index(call)
        return self._issue()

    def _issue(self) -> ApiReply:
        self._access, self._refresh = (f"{kind}-{token(self.server.rng)}" for kind in "ar")
        it = self.settings()
        return json_reply(200, {it["access"]: self._access, it["refresh"]: self._refresh})

    def _expire(self, told: str = "The access token expired.") -> None:
        self._access, self.server.troubled_at = "", self.server.now
        self.server.story.append(told)
        self.server.end_streams()

    def _end(self, told: str) -> None:
        self._refresh = ""
        self._expire(told)

    async def respond(self, user: "PatientUser", screen: Screen) -> bool:
        if named(screen.fields, PASSWORD) is None:
            return False
        # For all that the page knows, a renewal that had no reply has used its token up.
        renewals = (
            c for c in self.server.calls[self._signed_in_at :] if c.kind in ("renew", "login")
        )
        has_lost_tokens = any(_is_lost(call) for call in renewals)
        if not self._is_revoked and not has_lost_tokens:
            why = "after it had itself ended the session by sending a used refresh token"
            why = why if self._was_reused else "though the session was alive"
            raise Broken("session.renew", f"It asked for the password, {why}.")
        if "why" in (done := await user.ask("fill", {}, [[PASSWORD, self._password]])):
            raise Broken("session.form", f"The user could not type the password, as {done['why']}.")
        user.tell("typed the password")
        await user.wait(100)
        return await user.try_press(NamedControl(SIGN_IN))

    async def _goes_on(self, user: "PatientUser") -> None:
        """With no help from the user."""
        ledger = user.ledger
        await user.wait(8000)
        await self.respond(user, await user.look())
        seen = "The change was not made until the user did something more."
        await user.until(
            lambda _: all(map(ledger.is_made, ledger.of_user())), "session.renew", seen, False
        )

    @scenario(
        "An expired token is renewed unnoticed, after a reload too",
        "session.renew",
        "keeps-tokens-to-itself",
    )
    async def renew(self, user: "PatientUser") -> None:
        self._expire()
        await user.add()
        await self._goes_on(user)
        await user.rest()
        self._expire()
        await user.reload()
        await user.rest()

    @scenario(
        "Several requests meet the expiry, and one of them late", "session.renew", "renews-for-each"
    )
    async def several(self, user: "PatientUser") -> None:
        self._expire()
        late = NetworkFault(
            "its reply took 4 s", faults.writes, replies_after=4000, spares_refused=False
        )
        self.server.arm(faults.slow_reply(_renews))
        await user.tick(self.server.title_at(0))
        self.server.arm(late)
        await user.try_press(user.refresh_button)
        await user.delete(self.server.title_at(2))
        await self._goes_on(user)
        await user.rest()

    @scenario(
        "Trouble while renewing does not sign the user out", "session.renew", "signs-out-at-once"
    )
    async def renewal_fails(self, user: "PatientUser") -> None:
        self._expire()
        self.server.arm(faults.unavailable(_renews))
        await user.tick(self.server.title_at(1))
        await user.rest()

    @scenario("Signing in again loses nothing", "session.resume", "reloads-after-sign-in")
    async def sign_in(self, user: "PatientUser") -> None:
        await user.draft()
        edit = await user.begin_edit(self.server.title_at(1))
        self._is_revoked = True
        self._end("The server ended the session.")
        await user.submit(edit)
        await user.rest()

    @scenario(
        "A lost reply, an expiry and a lost renewal still add once", "once", "new-keys", "lost"
    )
    async def lost_renewal(self, user: "PatientUser") -> None:
        self.server.arm(faults.lost_reply(faults.writes, lasts=150), faults.lost_reply(_renews))
        await user.add()
        self._expire()
        await user.rest()

    @scenario("Two tabs meet the expiry together", "session.renew", "renews-for-each", "offline")
    async def two_tabs(self, user: "PatientUser") -> None:
        await user.open_second_tab()
        self._expire()
        self.server.arm(faults.slow_reply(_renews))
        await user.try_press(user.refresh_button)
        user.switch_tabs()
        await user.try_press(user.refresh_button)
        await user.rest()

    @scenario("Live updates go on after an expiry", "session.renew", "never-reconnects", "live")
    async def stream(self, user: "PatientUser") -> None:
        self._expire()
        await user.wait(8000)
        user.colleague.edit(self.server.title_at(0), self.app.person)
        await user.rest()
        user.colleague.add()
        await user.rest()

    @scenario(
        "A renewal that is never answered holds nothing up",
        "limits.hang",
        "waits-for-ever",
        "limits",
    )
    async def renewal_hangs(self, user: "PatientUser") -> None:
        self._expire()
        told = "it never reached the server, and no reply came"
        self.server.arm(NetworkFault(told, _renews, lambda server, call: SILENT))
        await user.add()
        await user.rest()

    @move("event", 4)
    async def expire(self, user: "PatientUser", number: int) -> None:
        self._expire()
        if number % 2:
            self.server.arm(faults.slow_reply(_renews))
