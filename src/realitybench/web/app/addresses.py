"""Where an app lives, and which origins its pages may ask."""

import ipaddress
from urllib.parse import urljoin, urlsplit

from realitybench.web.submission import Site
from realitybench.web.tasks.routes import origin_of
from realitybench.web.tasks.schema import WebTask


class Addresses:
    def __init__(self, task: WebTask, site: Site) -> None:
        url = urlsplit(site.url or "")
        self.origin = site.origin
        path = url.path.strip("/") and url.path
        self.base = task.base.rstrip("/") + "/" if task.base else urljoin(path or "/", ".")
        self.first = url._replace(scheme="", netloc="", path=path or self.base).geturl()
        apis = [task.api, *(endpoint.api for endpoint in task.endpoints.values())]
        self.apis = {origin for api in apis if (origin := origin_of(api or ""))}
        # Only these are ever connected to.
        self.reachable = {*map(origin_of, task.origins), *[self.origin] * bool(site.url)}
        login = origin_of(task.session.login_page or "") or self.origin
        self.known = {self.origin, login, *self.apis, *self.reachable}

    def is_other_site(self, origin: str) -> bool:
        """Cookies go there only if they are marked for it. Another port is the same site."""
        ours, theirs = urlsplit(self.origin), urlsplit(origin)
        return (ours.scheme, ours.hostname) != (theirs.scheme, theirs.hostname)

    def url(self, route: str | None) -> str:
        """Of a route under the base path. None is where the app opens."""
        if route is None:
            return self.origin + self.first
        return route if origin_of(route) else self.origin + self.base + route.removeprefix("/")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.strip(".").rpartition(".")[2] == "localhost"


def host_of(origin: str) -> str:
    return urlsplit(origin).hostname or ""
