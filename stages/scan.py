"""List the source, so that DVC sees when a photo changes."""

from pathlib import Path

from mineralid.data.scan import scan
from mineralid.files import write_bytes, write_json
from mineralid.models.hub import local_revisions
from mineralid.project import check_source
from stages import project, settings, workspace

for folder in (workspace.root, project):  # They differ in a queued experiment.
    check_source(folder, Path(settings.data.source))
scan(settings.data, workspace.listing)
backbones = [settings.dedup.backbone, *(recipe.backbone for _, recipe in settings.recipes)]
write_json(workspace.backbones, local_revisions(backbones))
# The report depends on this folder, so it has to exist even when there is no fusion stage.
write_bytes(workspace.reports / "fusion/backbones.txt", "\n".join(settings.fusion.backbones).encode())
