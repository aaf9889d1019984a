import shutil

import numpy as np

from mineralid.evaluation.finished import finish_all
from mineralid.training.prepared import Prepared
from mineralid.variants import FULL
from mineralid.workspace import Workspace


def test_remote_held_out_photos_are_none_of_these_and_do_not_lower_the_threshold(trained, tiny_settings, tmp_path):
    settings, workspace = tiny_settings(), Workspace(shutil.copytree(trained.root, tmp_path / "copy"))
    before, prepared = finish_all(settings, workspace)[FULL], Prepared(workspace.features)
    for fit in before.collection.fits(settings.chosen, settings.seed):
        prepared.write_stem(fit.name, prepared.stem(fit.name) | {"stem.reach": np.array(0.1, np.float32)})

    after = finish_all(settings, workspace)[FULL]
    assert after.calibration.least_familiarity == before.calibration.least_familiarity is not None
    assert after.validation.unknown.all()
    assert before.validation.unknown.mean() < 0.5
