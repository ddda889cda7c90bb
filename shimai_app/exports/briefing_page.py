"""A briefing as one HTML file that needs nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from indexer.briefing.briefing_records import Briefing
from shimai.links import web_link

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(web_link=web_link)


def render(briefing: Briefing) -> str:
    return _TEMPLATES.get_template("briefing.html").render(briefing=briefing)
