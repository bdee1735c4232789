"""The page for trying the model in a browser. Its results are drawn by the reports' own templates."""

import re
import tomllib
from importlib.resources import files
from typing import Annotated, Literal

from fastapi import APIRouter, Header
from jinja2 import ChoiceLoader, PackageLoader
from pydantic import BaseModel
from starlette.responses import HTMLResponse

from datasets_scripts.records import Record
from softlexicon.reports.marks import hues_for, marks_of
from softlexicon.reports.templating import TEMPLATES
from softlexicon.server.jobs import Job
from softlexicon.server.service import EXAMPLES, Service
from softlexicon.server.shapes import text_up_to

LONGEST_TEXT = 20_000
DRAWING_EFFORT = 3
Language = Literal["en", "zh"]

_LOADER = ChoiceLoader([PackageLoader("softlexicon.server"), PackageLoader("softlexicon.reports")])
_TEMPLATES = TEMPLATES.overlay(loader=_LOADER)
WORDS = tomllib.loads(files("softlexicon.server").joinpath("templates", "words.toml").read_text("utf-8"))


class ViewRequest(BaseModel):
    text: Annotated[str, text_up_to(LONGEST_TEXT)]
    language: Language


def language_for(accept_language: str) -> Language:
    """Browsers list their languages in order of preference."""
    return "zh" if re.findall(r"\b(?:zh|en)\b", accept_language.lower())[:1] == ["zh"] else "en"


def add_routes(plain: APIRouter, jobs: APIRouter, service: Service) -> None:
    hues = hues_for(service.labels)
    stages = service.options.stages._replace(context=True)

    def render(template: str, language: Language, **values: object) -> str:
        shared = {"words": WORDS[language], "language": language, "hues": hues, "stages": stages}
        return _TEMPLATES.get_template(template).render(**shared, **values)

    @plain.get("/", include_in_schema=False)
    async def page(accept_language: Annotated[str, Header()] = "") -> HTMLResponse:
        values = {"version": service.version, "examples": EXAMPLES, "longest": LONGEST_TEXT}
        return HTMLResponse(render("trial.html", language_for(accept_language), **values))

    @jobs.post("/view", include_in_schema=False)
    def view(body: ViewRequest) -> Job:
        def reply(records: list[Record]) -> dict[str, str]:
            [record] = records
            marks = [mark._replace(score=None) for mark in marks_of(record["entities"])]
            return {"html": render("result.html", body.language, record=record, marks=marks)}

        return Job(service.records_of([body.text]), reply, stages, effort=DRAWING_EFFORT)
