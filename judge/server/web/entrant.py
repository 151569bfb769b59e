"""An entrant's own page, the task, the kit and the standings."""

from starlette.responses import FileResponse, Response

from judge.organising.reply import cost_of_lateness
from judge.server.records.submissions import those_that_count
from judge.server.verdicts import warning_about
from judge.server.web.visit import Visit


def home(visit: Visit) -> Response:
    if visit.holder is None:
        return visit.redirect("index.html" if visit.site.published.folder() else "enter")
    rules, account = visit.edition.secret.rules, visit.account
    own = visit.records.submissions.of(account.name)
    counting, results_of = those_that_count(own, rules.problems), visit.records.submissions.results
    warnings = [
        (each, warning_about(each, results_of(each.id), own, rules.problems))
        for each in counting
        if each.grade == "failed"
    ]
    messages = visit.records.messages.seen_by(account)
    languages = {
        language.suffixes[0]: language.title
        for problem in visit.site.views.offers.of(visit.edition).contest.problems
        for language in [*problem.rules.languages.values()][::-1]  # of two with a suffix, the first
    }
    return visit.page(
        "home",
        own=own,
        counting=counting,
        warnings=warnings,
        rules=rules,
        languages=sorted(languages.items(), key=lambda each: each[1]),
        lateness=cost_of_lateness(visit.arrived, visit.edition.settings),
        news=[each for each in messages if each.answer][:2],
        **visit.site.views.standing_of(account.name, visit.edition),
    )


def task(visit: Visit) -> Response:
    return visit.page("rules", text=visit.site.views.task(visit.edition)[0])


def kit(visit: Visit) -> Response:
    offered = visit.site.views.offers.of(visit.edition).contest
    return FileResponse(
        visit.service.kit.archive(offered, visit.edition.samples), filename="kit.zip"
    )


def standings(visit: Visit) -> Response:
    return visit.page("live", table=visit.site.views.standings_table(visit.edition))


def standings_json(visit: Visit) -> Response:
    return Response(visit.site.views.standings_json(visit.edition), media_type="application/json")
