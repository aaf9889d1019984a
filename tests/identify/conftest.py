import shutil

import pytest

from mineralid import Identifier
from mineralid.evaluation.evaluate import evaluate
from mineralid.variants import FULL
from mineralid.workspace import Workspace
from tests.identify.helpers import reported, serving


@pytest.fixture(scope="session")
def model(trained):
    return trained.models / FULL


@pytest.fixture(scope="session")
def identifier(model):
    return Identifier(model)


@pytest.fixture(scope="session")
def expected(trained):
    return reported(trained)


@pytest.fixture(scope="session")
def test_photos(expected, tiny_photos):
    return [tiny_photos / source for source in expected]


@pytest.fixture(scope="session")
def quartz(tiny_photos):
    return tiny_photos / "quartz/00.jpg"


@pytest.fixture(scope="session")
def server_scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def server(model, server_scratch):
    """The address of a real `mineralid serve`."""
    with serving(model, server_scratch) as (address, _):
        yield address


@pytest.fixture(scope="session")
def sample_model(trained, tiny_settings, tmp_path_factory):
    """As the pipeline saves it when the source is the sample."""
    workspace = Workspace(shutil.copytree(trained.root, tmp_path_factory.mktemp("sample") / "project"))
    evaluate(tiny_settings({"data.source": "data/sample", "variants": [FULL]}), workspace)
    return workspace.models / FULL
