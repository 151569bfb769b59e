"""One request, with who made it and the ways to answer it, and what all requests share."""

import contextlib
import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

from starlette.datastructures import FormData
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse, Response

from judge.contest.phase import Phase
from judge.contest.settings import Settings
from judge.files.printable import printable
from judge.files.text import folded
from judge.report.disclosure import Thing, Who, may_see
from judge.report.site.pages import environment
from judge.server.accounts import Account
from judge.server.editions import Edition
from judge.server.live import Live
from judge.server.messages import Message
from judge.server.protocol import RefusedError
from judge.server.replies import Status
from judge.server.service import Service
from judge.server.web.new_links import SHOWN_MINUTES, NewLinks
from judge.server.web.published import Published
from judge.server.web.rates import Rates
from judge.server.web.views import Views
from judge.submissions.log import Submission

_SESSION_SECONDS = 180 * 86_400


class Website:
    def __init__(self, service: Service, url: str | None) -> None:
        """`url` is the one that entrants use, if the organiser has stated it."""
        self.service, self.url = service, url
        self.id = service.database.note("id")
        self.templates = environment("judge.server.web")
        self.templates.globals.update(
            short_time=_short_time,
            time_left=_time_left,
            countdown=_countdown,
            root_of=_root_of,
            printable=printable,
            Thing=Thing,
            link_minutes=SHOWN_MINUTES,
        )
        self.views = Views(service, self.templates)
        self.published = Published(service)
        self.rates = Rates()
        self.own_links, self.invitations = NewLinks(service.accounts), NewLinks(service.accounts)
        self.uploading = Counter[str]()  # by account


@dataclass
class Request:
    http: HttpRequest
    site: Website
    live: Live
    holder: Account | None = None
    csrf: str = ""  # what a form must carry
    form: FormData = field(default_factory=FormData)
    is_meant: bool = False  # it is no form that another site may have filled in
    refusal: str = ""  # why its form is shown again
    arrived: datetime = field(default_factory=lambda: datetime.now(UTC))  # its last byte

    @property
    def edition(self) -> Edition:
        return self.live.edition

    @property
    def phase(self) -> Phase:
        return self.service.phase(self.edition, self.arrived)

    @property
    def settings(self) -> Settings:
        """With the asker's own deadline."""
        return self.edition.settings.for_entrant(self.holder.name if self.holder else "")

    @property
    def may_send(self) -> bool:
        """A submission that counts."""
        is_open = self.phase.takes_entries and self.settings.is_open(self.arrived)
        return is_open and not self.account.is_organiser

    @property
    def has_freeze(self) -> bool:
        """Are the standings frozen for the entrants?"""
        return not may_see(Who.RIVAL, self.phase, Thing.AFTER_THE_FREEZE, self.edition.secret)

    @property
    def may_practise(self) -> bool:
        """With a submission that is judged in full, and stays outside the standings."""
        is_over = self.phase is Phase.REVEALED and self.edition.secret.format.counts_tries
        return is_over and not self.account.is_organiser

    def may_see(self, thing: Thing, of: Submission | None = None) -> bool:
        """What the organiser put there by hand may be anybody's work, whatever its name."""
        if self.holder is None or self.holder.is_organiser:
            who = Who.ORGANISER if self.holder else Who.STRANGER
        else:
            is_own = of is None or (
                folded(of.name) == folded(self.holder.name) and not of.is_by_hand
            )
            who = Who.ENTRANT if is_own else Who.RIVAL
        return may_see(who, self.phase, thing, self.edition.secret)

    def awaits(self, thing: Thing) -> bool:
        """Is it only the start that keeps it from the asker?"""
        if self.phase is not Phase.NOT_STARTED or self.may_see(thing):
            return False
        who = Who.ENTRANT if self.holder else Who.STRANGER
        return may_see(who, Phase.OPEN, thing, self.edition.secret)

    @cached_property
    def unread(self) -> list[Message]:
        """Since this browser last had the Questions page: for an organiser, new questions too."""
        if (holder := self.holder) is None:
            return []
        since = 0.0
        with contextlib.suppress(ValueError):
            since = float(self.cookie("read"))
        new = self.service.messages.seen_by(holder, since=since)
        if holder.is_organiser:
            return [each for each in new if not (each.question and each.answer)]
        return [each for each in new if each.answer]

    def status(self, submission: Submission) -> Status:
        return Status.of(submission, self.live, self.service.queue)

    @property
    def account(self) -> Account:
        """On a route that is not for strangers."""
        assert self.holder is not None
        return self.holder

    @property
    def service(self) -> Service:
        return self.site.service

    @property
    def root(self) -> str:
        return _root_of(self.http.scope["path"])

    @property
    def url(self) -> str:
        """The server's, for links that are passed on."""
        return self.site.url or str(self.http.base_url)

    def part(self, name: str) -> str:
        """Of the address."""
        return str(self.http.path_params[name])

    def text(self, name: str, most: int | None = None) -> str:
        """A field of the form."""
        value = self.form.get(name)
        text = value.replace("\r\n", "\n") if isinstance(value, str) else ""
        if most and len(text) > most:
            raise RefusedError(422, f"That is over {most} characters. Shorten it.")
        return text

    def cookie(self, name: str) -> str:
        return self.http.cookies.get(f"{name}-{self.site.id}", "")

    def set_cookie(self, response: Response, name: str, value: str) -> Response:
        """An empty one is removed. With no path, it holds for the folder of this page."""
        response.set_cookie(
            f"{name}-{self.site.id}",  # browsers do not keep two ports' cookies apart
            value,
            max_age=_SESSION_SECONDS if value else 0,
            path=None,
            secure=self.url.startswith("https:") or self.http.url.scheme == "https",
            httponly=True,
            samesite="lax",
        )
        return response

    def page(self, template: str, /, **values: object) -> Response:
        drawn = self.site.templates.get_template(f"{template}.html.j2").render(
            request=self,
            root=self.root,
            account=self.holder,
            settings=self.settings,
            phase=self.phase.value,
            has_site=self.site.published.folder(self.edition) is not None,
            now=datetime.now(UTC),
            **values,
        )
        return HTMLResponse(drawn)

    def redirect(self, path: str = "") -> Response:
        return Response(status_code=303, headers={"Location": self.root + path})


def _root_of(path: str) -> str:
    """Every link is relative, so that a proxy may put the server under any path."""
    return "../" * (path.count("/") - 1) or "./"


def _short_time(time: datetime | float, settings: Settings) -> str:
    """In the deadline's zone, which is the one that entrants have to think in."""
    moment = time if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    stated = settings.deadline or settings.start
    local = moment.astimezone(stated.tzinfo if stated else UTC)
    return f"{local.day} {local:%b, %H:%M:%S} {local.tzname()}"


def _time_left(span: timedelta) -> str:
    """serve.js counts down in the same words."""
    hours, rest = divmod(span.seconds, 3600)
    if span.days:
        return f"{span.days} d {hours} h"
    return f"{hours} h {rest // 60} min" if hours else f"{rest // 60} min {rest % 60} s"


def _countdown(span: timedelta) -> tuple[int, str]:
    """The days and the rest, which reach zero at the very end. serve.js goes on likewise."""
    days, rest = divmod(max(0, math.ceil(span.total_seconds())), 86_400)
    return days, f"{rest // 3600}:{rest // 60 % 60:02}:{rest % 60:02}"
