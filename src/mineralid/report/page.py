"""The `report` stage: `reports/figures/`, and `reports/index.html`, which needs no other file."""

import base64
from functools import partial
from pathlib import Path

from mineralid.config import Settings
from mineralid.data.tables import write_csv
from mineralid.errors import UserError
from mineralid.files import atomic_folder, read_json, write_bytes
from mineralid.pages import render
from mineralid.pages.pictures import thumbnail
from mineralid.plotting import caveat, save_figure
from mineralid.progress import track
from mineralid.report import figures, tables
from mineralid.report.clusters import Cluster, find_clusters
from mineralid.report.study import Scores, Study
from mineralid.workspace import Workspace


def write_report(settings: Settings, workspace: Workspace) -> None:
    fusion = {backbone: _fusion_scores(backbone, workspace) for backbone in settings.fusion.backbones}
    study, note = Study(settings, workspace), caveat(settings.data.source)
    clusters = find_clusters(study)
    with atomic_folder(workspace.reports / "figures") as folder:
        _write_figures(study, clusters, note, folder)
    html = render(
        "report/page.html",
        settings=settings,
        study=study,
        synthetic=bool(note),
        validation=read_json(workspace.reports / "validation.json"),
        members=tables.MEMBERS,
        differences=tables.differences(study),
        species=tables.species_rows(study),
        clusters=clusters,
        fusion=fusion,
        picture=partial(_picture, workspace.reports),
        thumbnail=partial(thumbnail, study.collection.store),
    )
    write_bytes(workspace.reports / "index.html", html.encode())


def _write_figures(study: Study, clusters: dict[int, list[Cluster]], note: str, folder: Path) -> None:
    plates = [*figures.comparisons(study, clusters), *figures.of_each_variant(study)]
    for name, title, draw in track(plates, "Figures", len(plates)):
        save_figure(folder / f"{name}.png", draw, title, note)
    for name in tables.MEMBERS:
        write_csv(tables.paper_table(name, study.metrics), folder / f"{name}.csv")


def _fusion_scores(backbone: str, workspace: Workspace) -> dict[str, Scores]:
    folder = workspace.reports / "fusion"
    try:
        return {
            "paper": read_json(folder / f"{backbone}.json"),
            "tail": read_json(folder / backbone / "long_tail.json"),
        }
    except FileNotFoundError:
        raise UserError(f"fusion.backbones names {backbone}, which has no results yet: run `dvc repro`") from None


def _picture(reports: Path, name: str) -> str | None:
    path = reports / f"{name}.png"
    return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode() if path.exists() else None
