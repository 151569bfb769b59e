"""One request, with who made it, and the ways to answer it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from judge.server.editions import Edition
from judge.server.records.accounts import Account
from judge.server.records.records import Records
from judge.server.refusal import RefusedError
from judge.server.service import Service

if TYPE_CHECKING:
    from judge.server.web.website import Website

_SESSION_SECONDS = 180 * 86_400


@dataclass
class Visit:
    request: Request
    site: "Website"
    edition: Edition
    holder: Account | None = None
    csrf: str = ""  # what a form must carry
    form: FormData = field(default_factory=FormData)
    arrived: datetime = field(default_factory=lambda: datetime.now(UTC))  # its last byte

    @property
    def account(self) -> Account:
        """On a route that is not for strangers."""
        assert self.holder is not None
        return self.holder

    @property
    def service(self) -> Service:
        return self.site.service

    @property
    def records(self) -> Records:
        return self.site.service.records

    @property
    def root(self) -> str:
        """Every link is relative, so that a proxy may put the server under any path."""
        return "../" * (self.request.scope["path"].count("/") - 1) or "./"

    @property
    def url(self) -> str:
        """The server's, for links that are passed on."""
        return self.site.url or str(self.request.base_url)

    def part(self, name: str) -> str:
        """Of the address."""
        return str(self.request.path_params[name])

    def text(self, name: str, most: int | None = None) -> str:
        """A field of the form."""
        value = self.form.get(name)
        text = value.replace("\r\n", "\n") if isinstance(value, str) else ""
        if most and len(text) > most:
            raise RefusedError(422, f"That is over {most} characters. Go back and shorten it.")
        return text

    def cookie(self, name: str) -> str:
        return self.request.cookies.get(f"{name}-{self.site.id}", "")

    def set_cookie(self, response: Response, name: str, value: str) -> Response:
        """An empty one is removed. With no path, it holds for the folder of this page."""
        response.set_cookie(
            f"{name}-{self.site.id}",  # browsers do not keep two ports' cookies apart
            value,
            max_age=_SESSION_SECONDS if value else 0,
            path=None,
            secure=self.url.startswith("https:") or self.request.url.scheme == "https",
            httponly=True,
            samesite="lax",
        )
        return response

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        drawn = self.site.templates.get_template(f"{template}.html.j2").render(
            visit=self,
            root=self.root,
            account=self.holder,
            settings=self.edition.settings,
            is_revealed=self.site.published.folder() is not None,
            now=datetime.now(UTC),
            **values,
        )
        return HTMLResponse(drawn, status)

    def redirect(self, path: str = "") -> Response:
        return Response(status_code=303, headers={"Location": self.root + path})
