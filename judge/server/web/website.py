"""What the pages share for as long as the server runs."""

from collections import Counter

from judge.files.printable import printable
from judge.report.site.pages import environment
from judge.server.service import Service
from judge.server.web import times
from judge.server.web.published import Published
from judge.server.web.rates import Rates
from judge.server.web.views import Views


class Website:
    def __init__(self, service: Service, url: str | None) -> None:
        """`url` is the one that entrants use, if the organiser has stated it."""
        self.service, self.url = service, url
        self.id = service.records.database.note("id")
        self.templates = environment("judge.server.web")
        self.templates.globals.update(times=times, printable=printable)
        self.views = Views(service, self.templates)
        self.published = Published(service.setup.results)
        self.rates = Rates()
        self.uploading = Counter[str]()  # by account
