"""The HTML templates. Every value that they show is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from datasets_scripts.quoting import visible
from softlexicon.evaluation.scoring import length_band
from softlexicon.reports.marks import cut_into_runs

TEMPLATES = Environment(
    loader=PackageLoader("softlexicon.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: visible(value) if type(value) is str else value,  # Markup is finished HTML
)
TEMPLATES.globals["cut_into_runs"] = cut_into_runs
TEMPLATES.filters["length_band"] = length_band
TEMPLATES.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
TEMPLATES.filters["number"] = "{:,}".format
