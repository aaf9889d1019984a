"""The `mineralid` command. Each subcommand imports what it needs, so that `--help` is instant."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from mineralid.errors import UserError, show_error
from mineralid.identify import DEFAULT_MODEL, DEFAULT_TOP

if TYPE_CHECKING:
    from mineralid.config import Settings

app = typer.Typer(
    help="Identify minerals from hand-specimen photos, rare species included.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)

Source = Annotated[str, typer.Argument(help="A folder of species folders, or a manifest.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", "-S", metavar="KEY=VALUE", help="Change a setting of params.yaml for this run."),
]
Model = Annotated[Path, typer.Option(metavar="DIR", help="A model folder.")]
HardnessTable = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own Mohs ranges, with the columns species,hardness.")
]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")],
    source: Annotated[Path | None, typer.Option(help="Your photos or manifest, instead of the sample.")] = None,
) -> None:
    """Make a new project, with git and DVC set up."""
    from mineralid.project import init

    init(folder, source)


@app.command()
def identify(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False, help="Photos, or folders of them.")],
    model: Model = DEFAULT_MODEL,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many species to list.")] = DEFAULT_TOP,
    style: Annotated[Literal["table", "csv", "json"], typer.Option("--format")] = "table",
    specimen: Annotated[bool, typer.Option("--specimen", help="All the photos show one specimen.")] = False,
    hardness: Annotated[str | None, typer.Option(metavar="MOHS", help="A scratch test, such as 6.5 or 6-7.")] = None,
    hardness_table: HardnessTable = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page of heat maps and similar photos.")
    ] = None,
) -> None:
    """Say which mineral each photo shows."""
    _leave_the_cores_to_the_backbone()
    from mineralid.identify.command import Question, identify

    identify(paths, model, hardness_table, Question(top, style, specimen, hardness, explain))


@app.command()
def serve(
    model: Model = DEFAULT_MODEL,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets in phones, and all else, on your network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    hardness_table: HardnessTable = None,
) -> None:
    """Serve a web page and a JSON API that identify photos."""
    _leave_the_cores_to_the_backbone()
    from mineralid.identify.identifier import Identifier
    from mineralid.identify.web.server import serve

    serve(Identifier(model, hardness_table), host, port)


@app.command()
def export(model: Model = DEFAULT_MODEL, out: Out = Path("export")) -> None:
    """Write a model as ONNX, with its labels and preprocessing."""
    from mineralid.identify.export import export

    export(model, out)


@app.command()
def audit(source: Source, out: Out, changes: Changes = None) -> None:
    """Check a collection for duplicates, conflicts and bad photos, and split it."""
    settings = _settings(changes, {"data.source": source})
    from mineralid.audit import run

    run.audit(settings, out)


@app.command()
def crossval(
    source: Source,
    out: Out,
    imbalance: Annotated[float | None, typer.Option(help="Thin the training photos to this long tail.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the folds, the thinning and the training.")] = None,
    changes: Changes = None,
) -> None:
    """Test every photo once, and list doubtful labels."""
    settings = _settings(changes, {"data.source": source, "split.imbalance": imbalance, "seed": seed})
    from mineralid.evaluation import crossval

    crossval.crossval(settings, out)


@app.command()
def ui(port: Annotated[int, typer.Option(min=1, max=65535)] = 5000) -> None:
    """Open this project's runs in the MLflow UI."""
    from mineralid.tracking.store import serve_ui

    serve_ui(Path.cwd(), port)


def _settings(changes: list[str] | None, options: dict[str, Any]) -> "Settings":
    from mineralid.config import TEMPLATE, load, parse_value
    from mineralid.progress import notice
    from mineralid.project import check_source

    if malformed := [change for change in changes or [] if "=" not in change]:
        raise UserError(f"--set takes KEY=VALUE, not {malformed[0]}")
    overrides = {key: parse_value(value) for key, value in (change.split("=", 1) for change in changes or [])}
    given = {key: value for key, value in options.items() if value is not None}
    in_project = Path("stages/scan.py").is_file()
    params = Path("params.yaml") if in_project else TEMPLATE / "params.yaml"
    notice(f"Settings are from {params}.")
    settings = load(params, {"split.imbalance": None} | overrides | given)  # An experiment's must not carry over.
    if in_project:
        check_source(Path(), Path(settings.data.source))
    return settings


def _leave_the_cores_to_the_backbone() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin after each photo.


def main() -> None:
    sys.excepthook = show_error
    typer.main.get_command(app)()  # Calling `app` itself would replace the hook.
