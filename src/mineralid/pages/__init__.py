"""What all HTML pages share. Each page's template lies beside the code that fills it."""

import math
from functools import cache
from typing import TYPE_CHECKING, Any

from mineralid.pages.pictures import data_address

if TYPE_CHECKING:
    import jinja2


def render(template: str, **values: Any) -> str:
    """`template` is a path inside the package. Every label and file name is escaped."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # Most runs of `identify` write no page.

    loader = jinja2.PackageLoader("mineralid", ".")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters |= {"embedded": data_address, "thousands": "{:,}".format, "number": _number}
    return templates


def _number(value: float | None, form: str = ".1%") -> str:
    """Per cent goes without its sign, which the table's heading gives."""
    return "-" if value is None or math.isnan(value) else format(value, form).removesuffix("%")
